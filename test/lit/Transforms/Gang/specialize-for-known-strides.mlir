// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v4 --ptx-specialize='block=64' | FileCheck %s

// CHECK-DAG: %[[STRIDE:.*]] = arith.constant 12 : i32
// CHECK-DAG: %[[WIDE:.*]] = arith.constant 5 : i64
// CHECK-DAG: %[[UNKNOWN:.*]] = ptx.load weak param[%c4_i32]
// CHECK-DAG: %[[HALF:.*]] = ptx.load weak param[%c16_i32]
// CHECK: ptx.store weak shared[%[[STRIDE]]], %[[UNKNOWN]]
// CHECK: ptx.store weak global[%[[HALF]]], %[[WIDE]]
func.func @kernel() attributes {
    ptx.known_params = #ptx.known_params<multiples = [], values = [12, -1, 5, 0, 5, -1]>, ptx.kernel} {
  %c0 = arith.constant 0 : i32
  %c4 = arith.constant 4 : i32
  %c8 = arith.constant 8 : i32
  %c16 = arith.constant 16 : i32
  %stride = ptx.load weak param[%c0] : i32, i32
  %unknown = ptx.load weak param[%c4] : i32, i32
  %wide = ptx.load weak param[%c8] : i32, i64
  %halfKnown = ptx.load weak param[%c16] : i32, i64
  ptx.store weak shared[%stride], %unknown : i32, i32
  ptx.store weak global[%halfKnown], %wide : i64, i64
  return
}
