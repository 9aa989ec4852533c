// RUN: ptx-opt %s --ptx-split-barriers | FileCheck %s

// The loop goes round in place for a while. Only it has a second copy.
// CHECK-LABEL: @poll_between_barriers
// CHECK-SAME: resume_points<<direct at {{[0-9]+}}>, <direct at {{[0-9]+}}>, <direct at {{[0-9]+}}>, <none at {{[0-9]+}}>, <poll at {{[0-9]+}}>>
// CHECK: ptx.store weak shared
// CHECK-NOT: ptx.store weak shared
// CHECK: ptx.store weak global
// CHECK-NOT: ptx.store weak {{shared|global}}
// CHECK-COUNT-2: ptx.load acquire
// CHECK: arith.remui %{{.*}}, %c64
// CHECK-NOT: ptx.store weak {{shared|global}}
func.func @poll_between_barriers() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.block = #ptx.block<64, 1, 1>,
    ptx.gang = #ptx.gang<width = 32, chunk = 8>} {
  %c0 = arith.constant 0 : i32
  %flag = arith.constant 1024 : i64
  ptx.store weak shared[%c0], %c0 : i32, i32
  ptx.barrier %c0
  cf.br ^spin
^spin:
  %seen = ptx.load acquire global[%flag] : i64, i32
  %unset = arith.cmpi eq, %seen, %c0 : i32
  cf.cond_br %unset, ^spin, ^done
^done:
  ptx.barrier %c0
  ptx.store weak global[%flag], %c0 : i64, i32
  return
}

// Only other threads of the block can end this loop, so it stops at once.
// CHECK-LABEL: @poll_of_shared_memory
// CHECK-SAME: resume_points<<direct
// CHECK-NOT: arith.remui %{{.*}}, %c64
func.func @poll_of_shared_memory() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.block = #ptx.block<64, 1, 1>,
    ptx.gang = #ptx.gang<width = 32, chunk = 8>} {
  %c0 = arith.constant 0 : i32
  cf.br ^spin
^spin:
  %seen = ptx.load acquire shared[%c0] : i32, i32
  %unset = arith.cmpi eq, %seen, %c0 : i32
  cf.cond_br %unset, ^spin, ^done
^done:
  return
}

// A loop that passes a barrier stops in front of that, and has no second copy.
// CHECK-LABEL: @poll_with_barrier
// CHECK-SAME: <direct at {{[0-9]+}}>, <poll at {{[0-9]+}}>>
// CHECK: ptx.load acquire
// CHECK-NOT: ptx.load acquire
func.func @poll_with_barrier() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.block = #ptx.block<64, 1, 1>,
    ptx.gang = #ptx.gang<width = 32, chunk = 8>} {
  %c0 = arith.constant 0 : i32
  %flag = arith.constant 1024 : i64
  cf.br ^spin
^spin:
  %seen = ptx.load acquire global[%flag] : i64, i32
  %unset = arith.cmpi eq, %seen, %c0 : i32
  %votes = ptx.barrier %c0 vote %unset : i32
  %more = arith.cmpi ne, %votes, %c0 : i32
  cf.cond_br %more, ^spin, ^done
^done:
  return
}

// The lanes stop together or not at all, so the vote needs no test, nor the
// scheduler's help.
// CHECK-LABEL: @warp_polls_in_step
// CHECK-SAME: resume_points<<direct at {{[0-9]+}}>, <none at {{[0-9]+}}>, <poll_in_cluster at {{[0-9]+}}>>
// CHECK-NOT: ptx.activemask
// CHECK: ptx.vote
// CHECK-NOT: ptx.activemask
func.func @warp_polls_in_step() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.block = #ptx.block<64, 1, 1>,
    ptx.gang = #ptx.gang<width = 32, chunk = 8>} {
  %c0 = arith.constant 0 : i32
  %all = arith.constant -1 : i32
  %lane = ptx.lane_constant [
      0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
      16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31] : i32
  cf.br ^spin
^spin:
  %seen = ptx.load relaxed shared[%lane] : i32, i8
  %unset = arith.trunci %seen : i8 to i1
  %votes = ptx.vote %unset among %all
  %more = arith.cmpi ne, %votes, %c0 : i32
  cf.cond_br %more, ^spin, ^done
^done:
  return
}

// Here some may have stopped by the time that the others vote.
// CHECK-LABEL: @lanes_poll_apart
// CHECK-SAME: resume_points<<direct
// CHECK: %[[ACTIVE:.*]] = ptx.activemask
// CHECK: arith.cmpi eq, %[[ACTIVE]], %c-1
// CHECK: ptx.vote
func.func @lanes_poll_apart() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.block = #ptx.block<64, 1, 1>,
    ptx.gang = #ptx.gang<width = 32, chunk = 8>} {
  %true = arith.constant true
  %all = arith.constant -1 : i32
  %lane = ptx.lane_constant [
      0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
      16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31] : i32
  cf.br ^spin
^spin:
  %seen = ptx.load relaxed shared[%lane] : i32, i8
  %unset = arith.trunci %seen : i8 to i1
  cf.cond_br %unset, ^spin, ^done
^done:
  %votes = ptx.vote %true among %all
  return
}

// Members that differ from lane to lane must also name each other.
// CHECK-LABEL: @members_of_their_own
// CHECK-SAME: resume_points<<direct at {{[0-9]+}}>, <warp_sync at {{[0-9]+}}>
// CHECK: %[[MEMBERS:.*]] = ptx.load weak shared
// CHECK: %[[ACTIVE:.*]] = ptx.activemask
// CHECK: ptx.match %[[MEMBERS]] among %[[ACTIVE]]
// CHECK: ptx.warp_sync among %[[MEMBERS]]
func.func @members_of_their_own() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.block = #ptx.block<64, 1, 1>,
    ptx.gang = #ptx.gang<width = 32, chunk = 8>} {
  %all = arith.constant -1 : i32
  %lane = ptx.lane_constant [
      0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
      16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31] : i32
  %members = ptx.load weak shared[%lane] : i32, i32
  %some = arith.cmpi ne, %members, %all : i32
  cf.cond_br %some, ^meet, ^done
^meet:
  ptx.warp_sync among %members
  cf.br ^done
^done:
  ptx.warp_sync among %all
  return
}

// Lanes on the first side will exit, but only once they have met the others.
// CHECK-LABEL: @meeting_from_two_sides
// CHECK-SAME: resume_points<<direct at {{[0-9]+}}>, <vote at {{[0-9]+}}>, <vote at {{[0-9]+}}>>
func.func @meeting_from_two_sides() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.block = #ptx.block<64, 1, 1>,
    ptx.gang = #ptx.gang<width = 32, chunk = 8>} {
  %all = arith.constant -1 : i32
  %lane = ptx.lane_constant [
      0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
      16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31] : i32
  %odd = arith.trunci %lane : i32 to i1
  cf.cond_br %odd, ^left, ^right
^left:
  %first = ptx.vote %odd among %all
  return
^right:
  %second = ptx.vote %odd among %all
  return
}

// Lanes that leave the loop at different times load different values, though
// from one address. Each keeps its own across the barrier.
// CHECK-LABEL: @load_out_of_step
// CHECK-SAME: resume_points<<direct
// CHECK: arith.muli %{{.*}}, %c256_i32
// CHECK: %[[GANG:.*]] = arith.muli %{{.*}}, %c256_i32
// CHECK: %[[LANE:.*]] = arith.addi %[[GANG]],
// CHECK: %[[SQUARE:.*]] = arith.muli %{{.*}} : i64
// CHECK-NEXT: %[[OWN:.*]] = arith.addi %[[LANE]],
// CHECK-NEXT: ptx.store weak frame[%[[OWN]]], %[[SQUARE]]
func.func @load_out_of_step() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.block = #ptx.block<64, 1, 1>,
    ptx.gang = #ptx.gang<width = 32, chunk = 8>} {
  %c0 = arith.constant 0 : i32
  %cell = arith.constant 1024 : i64
  %lane = ptx.lane_constant [
      0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
      16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31] : i32
  cf.br ^spin
^spin:
  %seen = ptx.load relaxed shared[%lane] : i32, i8
  %unset = arith.trunci %seen : i8 to i1
  cf.cond_br %unset, ^spin, ^done
^done:
  %value = ptx.load weak global[%cell] : i64, i64
  ptx.barrier %c0
  %square = arith.muli %value, %value : i64
  ptx.barrier %c0
  ptx.store weak global[%cell], %square : i64, i64
  return
}

// A barrier behind the load would hold the gang that is to set the flag.
// CHECK-LABEL: @deciding_load_behind_poll
// CHECK-SAME: resume_points<<none
func.func @deciding_load_behind_poll() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.block = #ptx.block<64, 1, 1>,
    ptx.gang = #ptx.gang<width = 32, chunk = 8>} {
  %c0 = arith.constant 0 : i32
  %c4 = arith.constant 4 : i32
  cf.br ^spin
^spin:
  %seen = ptx.load relaxed shared[%c0] : i32, i32
  %unset = arith.cmpi eq, %seen, %c0 : i32
  cf.cond_br %unset, ^spin, ^decide
^decide:
  %count = ptx.load weak shared[%c4] : i32, i32
  ptx.store relaxed shared[%c0], %c4 : i32, i32
  %any = arith.cmpi ne, %count, %c0 : i32
  cf.cond_br %any, ^wait, ^done
^wait:
  ptx.barrier %c0
  cf.br ^done
^done:
  ptx.barrier %c0
  return
}

// Those that poll may wait for what the others do in a later region.
// CHECK-LABEL: @poll_on_the_way_out
// CHECK-SAME: resume_points<<none
func.func @poll_on_the_way_out() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.block = #ptx.block<64, 1, 1>,
    ptx.gang = #ptx.gang<width = 32, chunk = 8>} {
  %c0 = arith.constant 0 : i32
  %gang = ptx.gangid
  %first = arith.cmpi eq, %gang, %c0 : i32
  cf.cond_br %first, ^spin, ^wait
^spin:
  %seen = ptx.load relaxed shared[%c0] : i32, i32
  %unset = arith.cmpi eq, %seen, %c0 : i32
  cf.cond_br %unset, ^spin, ^done
^wait:
  ptx.barrier %c0
  cf.br ^done
^done:
  return
}
