// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v4 --ptx-specialize='block=32 width=4' \
// RUN:   --ptx-split-barriers --ptx-split-gang-loops \
// RUN:   | FileCheck %s

// if (tid < 2) store: one gang, with a known mask and no loop.
// CHECK-LABEL: @few_threads
// CHECK:     %[[MASK:.*]] = ptx.lane_constant [1, 1, 0, 0] : i1
// CHECK-NOT: arith.cmpi
// CHECK:     cf.cond_br %[[MASK]]
// CHECK-NOT: cf.cond_br
func.func @few_threads() attributes {ptx.kernel} {
  %c2 = arith.constant 2 : i32
  %tid = ptx.sreg tid_x
  %inside = arith.cmpi ult, %tid, %c2 : i32
  cf.cond_br %inside, ^store, ^done
^store:
  ptx.store weak shared[%tid], %tid : i32, i32
  cf.br ^done
^done:
  return
}

// if (tid >= 20) store: gangs 5 to 7, with no test.
// CHECK-LABEL: @last_gangs
// CHECK:     cf.br ^{{.*}}(%c5_i32 : i32)
// CHECK-NOT: cf.cond_br
// CHECK:     ptx.store
// CHECK:     arith.cmpi ult, %{{.*}}, %c8_i32
func.func @last_gangs() attributes {ptx.kernel} {
  %c20 = arith.constant 20 : i32
  %tid = ptx.sreg tid_x
  %inside = arith.cmpi sge, %tid, %c20 : i32
  cf.cond_br %inside, ^store, ^done
^store:
  ptx.store weak shared[%tid], %tid : i32, i32
  cf.br ^done
^done:
  return
}

// Which gangs pass is not known before the launch, so all are visited.
// CHECK-LABEL: @unknown_bound
// CHECK: cf.br ^{{.*}}(%c0_i32 : i32)
// CHECK-DAG: ptx.store
// CHECK-DAG: arith.cmpi ult, %{{.*}}, %c8_i32
func.func @unknown_bound() attributes {ptx.kernel} {
  %n = ptx.sreg nctaid_x
  %tid = ptx.sreg tid_x
  %inside = arith.cmpi ult, %tid, %n : i32
  cf.cond_br %inside, ^store, ^done
^store:
  ptx.store weak shared[%tid], %tid : i32, i32
  cf.br ^done
^done:
  return
}

// The gangs that fail the test still have work.
// CHECK-LABEL: @work_behind_the_guard
// CHECK-DAG: ptx.store weak shared
// CHECK-DAG: ptx.store weak global
// CHECK-DAG: arith.cmpi ult, %{{.*}}, %c8_i32
func.func @work_behind_the_guard() attributes {ptx.kernel} {
  %c2 = arith.constant 2 : i32
  %tid = ptx.sreg tid_x
  %inside = arith.cmpi ult, %tid, %c2 : i32
  cf.cond_br %inside, ^store, ^done
^store:
  ptx.store weak shared[%tid], %tid : i32, i32
  cf.br ^done
^done:
  %address = arith.extui %tid : i32 to i64
  ptx.store weak global[%address], %tid : i64, i32
  return
}
