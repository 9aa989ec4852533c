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

// CHECK-LABEL: @loop_carries_sums
// CHECK-NOT: vector.shuffle
func.func @loop_carries_sums() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.kernel, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %address = ptx.lane_constant [0, 8, 16, 24] : i32
  cf.br ^loop(%c0, %c0 : i32, i32)
^loop(%a: i32, %b: i32):
  %x, %y = ptx.load weak shared[%address] : i32, i32, i32
  %0 = arith.addi %a, %x : i32
  %1 = arith.addi %b, %y : i32
  %left = ptx.load weak shared[%c0] : i32, i32
  %more = arith.cmpi ne, %left, %c0 : i32
  cf.cond_br %more, ^loop(%0, %1 : i32, i32), ^done
^done:
  ptx.store weak shared[%address], %0, %1 : i32, i32, i32
  return
}

// CHECK-LABEL: @loop_swaps_sums
// CHECK: vector.shuffle {{.*}} [0, 2, 4, 6]
func.func @loop_swaps_sums() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.kernel, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %address = ptx.lane_constant [0, 8, 16, 24] : i32
  cf.br ^loop(%c0, %c0 : i32, i32)
^loop(%a: i32, %b: i32):
  %x, %y = ptx.load weak shared[%address] : i32, i32, i32
  %0 = arith.addi %a, %x : i32
  %1 = arith.addi %b, %y : i32
  %left = ptx.load weak shared[%c0] : i32, i32
  %more = arith.cmpi ne, %left, %c0 : i32
  cf.cond_br %more, ^loop(%1, %0 : i32, i32), ^done
^done:
  ptx.store weak shared[%address], %0, %1 : i32, i32, i32
  return
}
