// RUN: ptx-opt %s --ptx-split-barriers --ptx-divergence-to-mask | FileCheck %s

// Each warp keeps one copy of the address, so the wait is a uniform branch. It
// is tried at once, and no access needs a mask.
// CHECK-LABEL: @whole_warps
// CHECK-NOT: {{resume_lanes| if }}
// CHECK: ptx.load acquire shared
// CHECK: cf.cond_br {{.*}} {ptx.uniform}
// CHECK-NOT: {{ if }}
func.func @whole_warps() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.block = #ptx.block<64, 1, 1>,
    ptx.gang = #ptx.gang<width = 32, chunk = 8>} {
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %gang = ptx.gangid
  %address = ptx.load weak shared[%gang] : i32, i32
  ptx.barrier %gang count %c32
  cf.br ^spin
^spin:
  %seen = ptx.load acquire shared[%address] : i32, i32
  %unset = arith.cmpi eq, %seen, %c0 : i32
  cf.cond_br %unset, ^spin, ^done
^done:
  ptx.store weak shared[%address], %c0 : i32, i32
  return
}

// The lanes that have exited must not store.
// CHECK-LABEL: @some_lanes_exit
// CHECK: ptx.sreg resume_lanes
// CHECK: ptx.store weak shared[%{{.*}}], %c32_i32 if
func.func @some_lanes_exit() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.block = #ptx.block<64, 1, 1>,
    ptx.gang = #ptx.gang<width = 32, chunk = 8>} {
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %gang = ptx.gangid
  %lane = ptx.lane_constant [
      0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
      16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31] : i32
  %odd = arith.trunci %lane : i32 to i1
  cf.cond_br %odd, ^stay, ^end
^stay:
  ptx.barrier %gang count %c32
  ptx.store weak shared[%lane], %c32 : i32, i32
  cf.br ^end
^end:
  return
}

// Lanes of the first warp wait apart, and the scheduler must gather them. That
// does not keep the other warp from voting in place.
// CHECK-LABEL: @one_warp_falls_out_of_step
// CHECK-SAME: <match at
// CHECK-NOT: <vote at
// CHECK-NOT: ptx.match
// CHECK: ptx.vote
// CHECK-NOT: ptx.match
func.func @one_warp_falls_out_of_step() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.block = #ptx.block<64, 1, 1>,
    ptx.gang = #ptx.gang<width = 32, chunk = 8>} {
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %gang = ptx.gangid
  %lane = ptx.lane_constant [
      0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
      16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31] : i32
  %odd = arith.trunci %lane : i32 to i1
  %all = arith.constant -1 : i32
  ptx.barrier %gang count %c32
  %first = arith.cmpi eq, %gang, %c0 : i32
  cf.cond_br %first, ^spin, ^other
^spin:
  %seen = ptx.load relaxed shared[%lane] : i32, i8
  %unset = arith.trunci %seen : i8 to i1
  cf.cond_br %unset, ^spin, ^done
^done:
  %same = ptx.match %lane among %all : i32
  return
^other:
  %votes = ptx.vote %odd among %all
  return
}
