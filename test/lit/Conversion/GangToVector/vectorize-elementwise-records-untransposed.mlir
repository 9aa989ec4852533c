// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v3 --ptx-vectorize | FileCheck %s

// CHECK-LABEL: @scales
// CHECK-NOT: vector.shuffle
func.func @scales() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.kernel, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %address = ptx.lane_constant [0, 8, 16, 24] : i32
  %n = ptx.sreg nctaid_x
  %x, %y = ptx.load weak shared[%address] : i32, i32, i32
  %0 = arith.muli %x, %n : i32
  %1 = arith.muli %y, %n : i32
  ptx.store weak shared[%address], %0, %1 : i32, i32, i32
  return
}

// CHECK-LABEL: @fields_differ
// CHECK: vector.shuffle {{.*}} [0, 2, 4, 6]
func.func @fields_differ() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.kernel, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %address = ptx.lane_constant [0, 8, 16, 24] : i32
  %n = ptx.sreg nctaid_x
  %x, %y = ptx.load weak shared[%address] : i32, i32, i32
  %0 = arith.cmpi slt, %x, %n : i32
  %1 = arith.cmpi sgt, %y, %n : i32
  %2 = arith.extui %0 : i1 to i32
  %3 = arith.extui %1 : i1 to i32
  ptx.store weak shared[%address], %2, %3 : i32, i32, i32
  return
}

// CHECK-LABEL: @factor_of_each_thread
// CHECK: vector.shuffle {{.*}} [0, 2, 4, 6]
func.func @factor_of_each_thread() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.kernel, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %address = ptx.lane_constant [0, 8, 16, 24] : i32
  %x, %y = ptx.load weak shared[%address] : i32, i32, i32
  %0 = arith.muli %x, %address : i32
  %1 = arith.muli %y, %address : i32
  ptx.store weak shared[%address], %0, %1 : i32, i32, i32
  return
}

// CHECK-LABEL: @field_is_used_alone
// CHECK: vector.shuffle {{.*}} [0, 2, 4, 6]
func.func @field_is_used_alone() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.kernel, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %address = ptx.lane_constant [0, 8, 16, 24] : i32
  %lane = ptx.lane_constant [64, 68, 72, 76] : i32
  %x, %y = ptx.load weak shared[%address] : i32, i32, i32
  ptx.store weak shared[%address], %x, %y : i32, i32, i32
  ptx.store weak shared[%lane], %x : i32, i32
  return
}
