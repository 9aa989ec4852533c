// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v4 --ptx-vectorize | FileCheck %s

// A flag that is already set sends the store to scratch memory.
// CHECK-LABEL: @flag
// CHECK:       %[[OLD:.*]] = llvm.load %[[FLAG:[0-9]+]] {{.*}} -> i32
// CHECK:       %[[SET:.*]] = arith.cmpi eq, %[[OLD]]
// CHECK:       %[[PLACE:.*]] = arith.select %[[SET]], %{{.*}}, %[[FLAG]]
// CHECK:       llvm.store %{{.*}}, %[[PLACE]]
func.func @flag() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %flag = ptx.load weak param[%c0] : i32, i64
  ptx.store weak global[%flag], %c1 : i64, i32
  return
}

// Blocks store different values.
// CHECK-LABEL: @value_of_block
// CHECK-NOT:   arith.select
func.func @value_of_block() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %flag = ptx.load weak param[%c0] : i32, i64
  %block = ptx.sreg ctaid_x
  ptx.store weak global[%flag], %block : i64, i32
  return
}

// No other block wants the line.
// CHECK-LABEL: @place_of_block
// CHECK-NOT:   arith.select
func.func @place_of_block() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %flag = ptx.load weak param[%c0] : i32, i64
  %block = ptx.sreg ctaid_x
  %offset = arith.extui %block : i32 to i64
  %own = arith.addi %flag, %offset : i64
  ptx.store weak global[%own], %c1 : i64, i32
  return
}

// A thread that acquires must find this very store.
// CHECK-LABEL: @release
// CHECK-NOT:   arith.select
func.func @release() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %flag = ptx.load weak param[%c0] : i32, i64
  ptx.store release global[%flag], %c1 : i64, i32
  return
}
