// RUN: ptx-opt %s --ptx-split-barriers | FileCheck %s --implicit-check-not=ptx.slot

// Each gang ends before the next starts, and leaves its memory to it.
// CHECK-LABEL: @one_region
// CHECK: ptx.store weak local[%c0_i32{{[_0-9]*}}]
func.func @one_region() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.block = #ptx.block<16, 1, 1>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %slot = ptx.slot
  ptx.store weak local[%slot], %slot : i32, i32
  return
}

// CHECK-LABEL: @two_regions
// CHECK: ptx.store weak local[%{{[0-9]+}}]
func.func @two_regions() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.block = #ptx.block<16, 1, 1>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %slot = ptx.slot
  ptx.store weak local[%slot], %slot : i32, i32
  ptx.barrier %c0
  %kept = ptx.load weak local[%slot] : i32, i32
  ptx.store weak shared[%c0], %kept : i32, i32
  return
}
