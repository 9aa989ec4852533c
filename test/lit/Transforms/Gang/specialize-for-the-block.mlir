// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v2 --ptx-specialize='block=6 width=4' \
// RUN:   | FileCheck %s

// Six threads leave two lanes of the second gang over, which exit at once.
// CHECK-LABEL: @extents
// CHECK-SAME: ptx.block = #ptx.block<6, 1, 1>, ptx.gang = #ptx.gang<width = 4, chunk = 4>
// CHECK-DAG: %[[SIX:.*]] = arith.constant 6
// CHECK-DAG: ptx.lane_constant [0, 1, 2, 3]
// CHECK: %[[THREAD:.*]] = arith.addi
// CHECK: arith.cmpi ult, %[[THREAD]], %[[SIX]]
// CHECK: ptx.exit
// CHECK: ptx.store weak shared[%[[THREAD]]], %[[SIX]]
func.func @extents() {
  %tid = ptx.sreg tid_x
  %ntid = ptx.sreg ntid_x
  ptx.store weak shared[%tid], %ntid : i32, i32
  return
}

// The second word of a lane lies a whole gang's words after its first.
// CHECK-LABEL: @local_words_are_interleaved
// CHECK-DAG: %[[ROW:.*]] = arith.constant 16
// CHECK: ptx.store weak local[%[[FIRST:.*]]], %{{.*}} : i32, i32
// CHECK: %[[SECOND:.*]] = arith.addi %[[FIRST]], %[[ROW]]
// CHECK: ptx.store weak local[%[[SECOND]]], %{{.*}} : i32, i32
func.func @local_words_are_interleaved() attributes {ptx.local_bytes = 16} {
  %c0 = arith.constant 0 : i32
  %wide = ptx.window global
  ptx.store weak local[%c0], %wide : i32, i64
  ptx.store weak local[%c0], %c0 : i32, i32
  return
}

// CHECK-LABEL: @long_words_stay_whole
// CHECK: ptx.store weak local[%{{.*}}], %{{.*}} : i32, i64
// CHECK-NOT: ptx.store
func.func @long_words_stay_whole() attributes {ptx.local_bytes = 16} {
  %c0 = arith.constant 0 : i32
  %wide = ptx.window global
  ptx.store weak local[%c0], %wide : i32, i64
  return
}

// CHECK-LABEL: @parameter_is_loaded_once
// CHECK: %[[BOUND:.*]] = ptx.load weak param
// CHECK: ^{{.*}}(%[[COUNTER:.*]]: i32):
// CHECK-NOT: ptx.load
// CHECK: arith.cmpi slt, %{{.*}}, %[[BOUND]]
func.func @parameter_is_loaded_once() attributes {ptx.kernel} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  cf.br ^loop(%c0 : i32)
^loop(%i: i32):
  %value = ptx.load weak param[%c0] : i32, i32
  ptx.store weak shared[%i], %value : i32, i32
  %bound = ptx.load weak param[%c0] : i32, i32
  %next = arith.addi %i, %c1 : i32
  %more = arith.cmpi slt, %next, %bound : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}
