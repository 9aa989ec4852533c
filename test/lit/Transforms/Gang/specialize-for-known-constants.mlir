// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v4 --ptx-specialize='block=64' | FileCheck %s

// A word that is not known, part of a word, and a word at an address that is not fixed are still loaded.
// CHECK-DAG: %[[FIRST:.*]] = arith.constant -1 : i32
// CHECK-DAG: %[[THIRD:.*]] = arith.constant 19 : i32
// CHECK: %[[PAIR:.*]]:2 = ptx.load weak const[%c8_i32] : i32, i32, i32
// CHECK: %[[HALF:.*]] = ptx.load weak const[%c0_i32] : i32, i16
// CHECK: %[[ANY:.*]] = ptx.load weak const[%[[PAIR]]#0]
// CHECK: ptx.store weak shared[%[[ANY]]], %[[FIRST]], %[[THIRD]]
// CHECK: ptx.store weak shared[%[[ANY]]], %[[HALF]]
func.func @kernel() attributes {
    ptx.known_constants = #ptx.known_constants<offsets = [0, 12], values = [-1, 19]>, ptx.kernel} {
  %c0 = arith.constant 0 : i32
  %c8 = arith.constant 8 : i32
  %first = ptx.load weak const[%c0] : i32, i32
  %pair:2 = ptx.load weak const[%c8] : i32, i32, i32
  %half = ptx.load weak const[%c0] : i32, i16
  %any = ptx.load weak const[%pair#0] : i32, i32
  ptx.store weak shared[%any], %first, %pair#1 : i32, i32, i32
  ptx.store weak shared[%any], %half : i32, i16
  return
}
