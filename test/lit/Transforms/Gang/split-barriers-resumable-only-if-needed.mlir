// RUN: ptx-opt %s --ptx-split-barriers | FileCheck %s

// CHECK-LABEL: @barrier_after_some_exit
// CHECK-NOT: ptx.resume_points
func.func @barrier_after_some_exit() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %n = ptx.sreg nctaid_x
  %lane = ptx.lane_constant [0, 1, 2, 3] : i32
  %stays = arith.cmpi ult, %lane, %n : i32
  cf.cond_br %stays, ^wait, ^done
^wait:
  ptx.barrier %n
  cf.br ^done
^done:
  return
}

// CHECK-LABEL: @barriers_on_both_sides
// CHECK-SAME: ptx.resume_points
// CHECK: ptx.sreg resume_region
// CHECK-NOT: ptx.barrier
func.func @barriers_on_both_sides() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %n = ptx.sreg nctaid_x
  %lane = ptx.lane_constant [0, 1, 2, 3] : i32
  %left = arith.cmpi ult, %lane, %n : i32
  cf.cond_br %left, ^a, ^b
^a:
  ptx.barrier %n
  return
^b:
  ptx.barrier %n
  return
}

// CHECK-LABEL: @polling
// CHECK-SAME: ptx.resume_points
func.func @polling() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  cf.br ^spin
^spin:
  %flag = ptx.load relaxed shared[%c0] : i32, i32
  %unset = arith.cmpi eq, %flag, %c0 : i32
  cf.cond_br %unset, ^spin, ^done
^done:
  return
}

// What the atomic returns has no say in when the loop ends.
// CHECK-LABEL: @counted_loop_with_tickets
// CHECK-NOT: ptx.resume_points
// CHECK: ptx.atomic
func.func @counted_loop_with_tickets() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %c4 = arith.constant 4 : i32
  %n = ptx.sreg nctaid_x
  cf.br ^loop(%c0 : i32)
^loop(%i: i32):
  %ticket = ptx.atomic relaxed shared[%c0] add %c4 : i32, i32
  ptx.store weak shared[%ticket], %i : i32, i32
  %next = arith.addi %i, %c4 : i32
  %more = arith.cmpi ult, %next, %n : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}
