// RUN: ptx-opt %s --ptx-defer-reductions | FileCheck %s \
// RUN:   --implicit-check-not=ptx.deferred --implicit-check-not=host_call

// The second could have the same address as the first, so it must not overtake that.
// CHECK-LABEL: @scattered
// CHECK: add %{{.*}} {ptx.deferred}
// CHECK: maxu %{{.*}} {ptx.deferred}
func.func @scattered() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %lane = ptx.lane_constant [0, 8, 16, 24] : i32
  %address = ptx.load weak shared[%lane] : i32, i64
  %old = ptx.atomic relaxed global[%address] add %lane : i64, i32
  %x = ptx.load weak global[%address] {ptx.incoherent} : i64, i32
  ptx.store weak shared[%lane], %x : i32, i32
  %common = arith.constant 64 : i64
  %other = ptx.atomic relaxed global[%common] maxu %x : i64, i32
  return
}

// A test of the store's address would always fail.
// CHECK-LABEL: @only_after_the_store
// CHECK: xor %{{.*}} {ptx.deferred}
func.func @only_after_the_store() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %lane = ptx.lane_constant [0, 8, 16, 24] : i32
  %address = ptx.load weak shared[%lane] : i32, i64
  %old = ptx.atomic relaxed global[%address] add %lane : i64, i32
  ptx.store weak global[%address], %lane : i64, i32
  %other = ptx.atomic relaxed global[%address] xor %lane : i64, i32
  return
}

// CHECK-LABEL: @result_is_used
func.func @result_is_used() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %lane = ptx.lane_constant [0, 8, 16, 24] : i32
  %address = ptx.load weak shared[%lane] : i32, i64
  %old = ptx.atomic relaxed global[%address] add %lane : i64, i32
  ptx.store weak shared[%lane], %old : i32, i32
  return
}

// CHECK-LABEL: @ordered
func.func @ordered() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %lane = ptx.lane_constant [0, 8, 16, 24] : i32
  %address = ptx.load weak shared[%lane] : i32, i64
  %old = ptx.atomic release global[%address] add %lane : i64, i32
  return
}

// CHECK-LABEL: @fence_follows
func.func @fence_follows() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %lane = ptx.lane_constant [0, 8, 16, 24] : i32
  %address = ptx.load weak shared[%lane] : i32, i64
  %old = ptx.atomic relaxed global[%address] add %lane : i64, i32
  ptx.fence acq_rel
  return
}

// CHECK-LABEL: @flag_follows
func.func @flag_follows() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %lane = ptx.lane_constant [0, 8, 16, 24] : i32
  %address = ptx.load weak shared[%lane] : i32, i64
  %old = ptx.atomic relaxed global[%address] add %lane : i64, i32
  ptx.store release shared[%lane], %lane : i32, i32
  return
}

// Threads that wait at another place may go on to read the word.
// CHECK-LABEL: @barrier_follows
func.func @barrier_follows() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %lane = ptx.lane_constant [0, 8, 16, 24] : i32
  %address = ptx.load weak shared[%lane] : i32, i64
  %old = ptx.atomic relaxed global[%address] add %lane : i64, i32
  %zero = arith.constant 0 : i32
  ptx.barrier %zero
  return
}

// CHECK-LABEL: @next_iteration_loads
func.func @next_iteration_loads() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %lane = ptx.lane_constant [0, 8, 16, 24] : i32
  %address = ptx.load weak shared[%lane] : i32, i64
  %c1 = arith.constant 1 : i32
  %n = ptx.sreg nctaid_x
  cf.br ^loop(%c1 : i32)
^loop(%i: i32):
  %x = ptx.load weak global[%address] : i64, i32
  %old = ptx.atomic relaxed global[%address] add %x : i64, i32
  %next = arith.addi %i, %c1 : i32
  %more = arith.cmpi ult, %next, %n : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}

// The worker's next block may wait for this block's reduction.
// CHECK-LABEL: @polls
func.func @polls() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %lane = ptx.lane_constant [0, 8, 16, 24] : i32
  %address = ptx.load weak shared[%lane] : i32, i64
  cf.br ^wait
^wait:
  %flag = ptx.load relaxed global[%address] : i64, i32
  %set = arith.trunci %flag : i32 to i1
  cf.cond_br %set, ^done, ^wait
^done:
  %old = ptx.atomic relaxed global[%address] add %lane : i64, i32
  return
}

// CHECK-LABEL: @adjacent
func.func @adjacent() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %lane = ptx.lane_constant [0, 8, 16, 24] : i32
  %address = ptx.load weak shared[%lane] : i32, i64
  %row = ptx.lane_constant [0, 4, 8, 12] : i64
  %old = ptx.atomic relaxed global[%row] add %lane : i64, i32
  return
}

// The two arrays might still overlap.
// CHECK-LABEL: @loop_reads_another_array
// CHECK:      ptx.host_call "commit_reductions"() by %{{.*}} if
// CHECK-NEXT: ptx.load weak global
// CHECK:      arith.minsi
// CHECK:      arith.maxsi
// CHECK:      add %{{.*}} {ptx.deferred}
func.func @loop_reads_another_array() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %lane = ptx.lane_constant [0, 8, 16, 24] : i32
  %address = ptx.load weak shared[%lane] : i32, i64
  %c0 = arith.constant 0 : i32
  %c4 = arith.constant 4 : i64
  %start, %end = ptx.load weak param[%c0] : i32, i64, i64
  cf.br ^loop(%start : i64)
^loop(%input: i64):
  %x = ptx.load weak global[%input] : i64, i32
  %old = ptx.atomic relaxed global[%address] add %x : i64, i32
  %next = arith.addi %input, %c4 : i64
  %more = arith.cmpi ult, %next, %end : i64
  cf.cond_br %more, ^loop(%next : i64), ^done
^done:
  return
}

// CHECK-LABEL: @others_pass_a_barrier
func.func @others_pass_a_barrier() attributes {ptx.block = #ptx.block<32, 1, 1>,
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %lane = ptx.lane_constant [0, 8, 16, 24] : i32
  %address = ptx.load weak shared[%lane] : i32, i64
  %zero = arith.constant 0 : i32
  %leaves = arith.trunci %address : i64 to i1
  cf.cond_br %leaves, ^leave, ^stay
^leave:
  %old = ptx.atomic relaxed global[%address] add %lane : i64, i32
  cf.br ^done
^stay:
  ptx.barrier %zero
  ptx.store weak global[%address], %lane : i64, i32
  cf.br ^done
^done:
  return
}

// CHECK-LABEL: @barrier_comes_first
// CHECK: {ptx.deferred}
func.func @barrier_comes_first() attributes {ptx.block = #ptx.block<32, 1, 1>,
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %lane = ptx.lane_constant [0, 8, 16, 24] : i32
  %address = ptx.load weak shared[%lane] : i32, i64
  %zero = arith.constant 0 : i32
  %leaves = arith.trunci %address : i64 to i1
  cf.cond_br %leaves, ^leave, ^stay
^leave:
  cf.br ^done
^stay:
  ptx.barrier %zero
  %old = ptx.atomic relaxed global[%address] add %lane : i64, i32
  cf.br ^done
^done:
  return
}
