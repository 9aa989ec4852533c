// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v4 --ptx-specialize='block=64 width=16' \
// RUN:   --ptx-split-barriers \
// RUN:   | FileCheck %s --implicit-check-not=ptx.resume_points

// A later gang loads what an earlier one stored, so each has its own place.
// CHECK-LABEL: @kept_across_a_barrier
// CHECK: %[[OLD:.*]] = ptx.load weak shared
// CHECK: ptx.store weak frame[%{{[0-9]+}}], %[[OLD]]
func.func @kept_across_a_barrier() attributes {ptx.kernel} {
  %c0 = arith.constant 0 : i32
  %tid = ptx.sreg tid_x
  %old = ptx.load weak shared[%c0] : i32, i32
  ptx.store weak shared[%tid], %tid : i32, i32
  ptx.barrier %c0
  ptx.store weak shared[%tid], %old : i32, i32
  return
}

// The bound of a loop with a barrier has one place. A region ends behind its
// load, so that no gang stores before the last has loaded.
// CHECK-LABEL: @decides_on_a_barrier
// CHECK: %[[BOUND:.*]] = ptx.load weak shared
// CHECK: ptx.store weak frame[%c{{.*}}], %[[BOUND]]
// CHECK-NOT: ptx.store weak shared
// CHECK: arith.cmpi ult, %{{.*}}, %c4_i32
func.func @decides_on_a_barrier() attributes {ptx.kernel} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %tid = ptx.sreg tid_x
  %bound = ptx.load weak shared[%c0] : i32, i32
  ptx.store weak shared[%tid], %tid : i32, i32
  cf.br ^loop(%c0 : i32)
^loop(%i: i32):
  ptx.barrier %c0
  %next = arith.addi %i, %c1 : i32
  %more = arith.cmpi slt, %next, %bound : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  ptx.store weak shared[%tid], %bound : i32, i32
  return
}
