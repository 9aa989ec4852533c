// RUN: ptx-opt %s --ptx-order-warpgroups \
// RUN:   | FileCheck %s --implicit-check-not=ptx.barrier

// The first fence serves the second too.
// CHECK-LABEL: @stored_in_another_block
// CHECK: ptx.barrier %{{.*}} count %c128
// CHECK: ptx.wgmma plain
func.func @stored_in_another_block(%t: i32, %b: i64, %p: i1) {
  cf.cond_br %p, ^store, ^multiply
^store:
  ptx.store weak shared[%t], %t : i32, i32
  cf.br ^multiply
^multiply:
  ptx.wgmma_fence
  ptx.wgmma_fence
  %d:2 = ptx.wgmma plain f16(%t, %t, %t, %t) f16 [%t, %b] + %p(%t, %t) : i32, i32
  return
}

// CHECK-LABEL: @the_block_meets_first
// CHECK: ptx.barrier %arg0
// CHECK: ptx.store weak global
func.func @the_block_meets_first(%t: i32, %b: i64, %p: i1) {
  ptx.store weak shared[%t], %t : i32, i32
  ptx.barrier %t
  ptx.store weak global[%b], %t : i64, i32
  ptx.wgmma_fence
  %d:2 = ptx.wgmma plain f16(%t, %t, %t, %t) f16 [%t, %b] + %p(%t, %t) : i32, i32
  return
}
