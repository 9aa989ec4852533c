// RUN: ptx-opt %s --ptx-split-barriers | FileCheck %s

// Warps wait apart, but the lanes of each stay in step.
// CHECK-LABEL: @warps_wait_apart
// CHECK-SAME: resume_points<<none at {{[0-9]+}}>, <barrier at {{[0-9]+}}>>
// CHECK: ptx.vote
func.func @warps_wait_apart() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.block = #ptx.block<64, 1, 1>,
    ptx.gang = #ptx.gang<width = 32, chunk = 8>} {
  %all = arith.constant -1 : i32
  %lane = ptx.lane_constant [
      0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
      16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31] : i32
  %gang = ptx.gangid
  %c32 = arith.constant 32 : i32
  ptx.barrier %gang count %c32
  %odd = arith.trunci %lane : i32 to i1
  %votes = ptx.vote %odd among %all
  return
}

// Lanes leave this loop at different times, so the scheduler must gather them.
// CHECK-LABEL: @lanes_wait_apart
// CHECK-SAME: <vote at {{[0-9]+}}>>
// CHECK-NOT: ptx.vote
func.func @lanes_wait_apart() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.block = #ptx.block<64, 1, 1>,
    ptx.gang = #ptx.gang<width = 32, chunk = 8>} {
  %all = arith.constant -1 : i32
  %lane = ptx.lane_constant [
      0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
      16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31] : i32
  %gang = ptx.gangid
  %c32 = arith.constant 32 : i32
  ptx.barrier %gang count %c32
  cf.br ^spin
^spin:
  %seen = ptx.load relaxed shared[%lane] : i32, i8
  %unset = arith.trunci %seen : i8 to i1
  cf.cond_br %unset, ^spin, ^done
^done:
  %odd = arith.trunci %lane : i32 to i1
  %votes = ptx.vote %odd among %all
  return
}
