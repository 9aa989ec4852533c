// RUN: ptx-opt %s --ptx-lower-calls | FileCheck %s

func.func private @deeper(%x: i32) -> i32 {
  %c7 = arith.constant 7 : i32
  %stop = arith.trunci %x : i32 to i1
  cf.cond_br %stop, ^base, ^step
^base:
  return %x : i32
^step:
  %rest = call @deeper(%c7) : (i32) -> i32
  %sum = arith.addi %rest, %c7 : i32
  return %sum : i32
}

// What comes before all calls stays a value, and so does a constant. What lies
// between two calls is saved, and is no argument of the function's blocks.
// CHECK-LABEL: @kernel
// CHECK: %[[LANE:.*]] = ptx.laneid
// CHECK: %[[WIDE:.*]] = arith.extui
// CHECK: ptx.store weak local[%{{.*}}], %[[WIDE]] : i32, i64
// CHECK: %[[KEPT:.*]] = ptx.load weak local[%{{.*}}] : i32, i64
// CHECK: ptx.store weak shared[%[[LANE]]], %[[KEPT]]
// CHECK-NOT: : i64)
func.func @kernel() attributes {ptx.kernel} {
  %lane = ptx.laneid
  %first = call @deeper(%lane) : (i32) -> i32
  %wide = arith.extui %first : i32 to i64
  %second = call @deeper(%first) : (i32) -> i32
  ptx.store weak shared[%lane], %wide : i32, i64
  return
}
