// RUN: ptx-opt %s --ptx-order-warpgroups \
// RUN:   | FileCheck %s --implicit-check-not=ptx.barrier --implicit-check-not=ptx.wgmma_

// Only the last of a chain needs the barrier.
// CHECK-LABEL: @overwritten_in_another_block
// CHECK-COUNT-2: ptx.wgmma plain
// CHECK: ptx.barrier %{{.*}} count %c128
func.func @overwritten_in_another_block(%t: i32, %b: i64, %p: i1) {
  ptx.wgmma_fence
  %c:2 = ptx.wgmma plain f16(%t, %t, %t, %t) f16 [%t, %b] + %p(%t, %t) : i32, i32
  %d:2 = ptx.wgmma plain f16(%t, %t, %t, %t) f16 [%t, %b] + %p(%t, %t) : i32, i32
  ptx.wgmma_commit
  ptx.wgmma_wait 0
  cf.cond_br %p, ^store, ^end
^store:
  ptx.store weak shared[%t], %t : i32, i32
  cf.br ^end
^end:
  return
}

// Other threads than those of the warpgroup may be at this barrier.
// CHECK-LABEL: @named_barrier
// CHECK: ptx.barrier %{{.*}} count %c128
// CHECK: ptx.barrier %arg0 count %arg0
func.func @named_barrier(%t: i32, %b: i64, %p: i1) {
  %d:2 = ptx.wgmma plain f16(%t, %t, %t, %t) f16 [%t, %b] + %p(%t, %t) : i32, i32
  ptx.barrier %t count %t
  return
}

// All four warps go straight to this one.
// CHECK-LABEL: @barrier_of_the_warpgroup
// CHECK: ptx.barrier %c3_i32
func.func @barrier_of_the_warpgroup(%t: i32, %b: i64, %p: i1) {
  %id = arith.constant 3 : i32
  %count = arith.constant 128 : i32
  %d:2 = ptx.wgmma plain f16(%t, %t, %t, %t) f16 [%t, %b] + %p(%t, %t) : i32, i32
  ptx.barrier %id count %count
  ptx.store weak shared[%t], %t : i32, i32
  return
}

// One warp may pass the wait of the cluster before another has multiplied.
// CHECK-LABEL: @wait_of_the_cluster
// CHECK: ptx.barrier %{{.*}} count %c128
// CHECK: ptx.barrier %c25_i32
func.func @wait_of_the_cluster(%t: i32, %b: i64, %p: i1) {
  %wait = arith.constant 25 : i32
  %d:2 = ptx.wgmma plain f16(%t, %t, %t, %t) f16 [%t, %b] + %p(%t, %t) : i32, i32
  ptx.barrier %wait
  ptx.store weak shared[%t], %t : i32, i32
  return
}

// CHECK-LABEL: @flag
// CHECK: ptx.barrier
func.func @flag(%t: i32, %b: i64, %p: i1) {
  %d:2 = ptx.wgmma plain f16(%t, %t, %t, %t) f16 [%t, %b] + %p(%t, %t) : i32, i32
  ptx.store release global[%b], %t : i64, i32
  return
}

// CHECK-LABEL: @the_block_meets_first
// CHECK: ptx.store weak global
// CHECK: ptx.barrier
func.func @the_block_meets_first(%t: i32, %b: i64, %p: i1) {
  %d:2 = ptx.wgmma plain f16(%t, %t, %t, %t) f16 [%t, %b] + %p(%t, %t) : i32, i32
  %x = ptx.load acquire shared[%t] : i32, i32
  ptx.store weak global[%b], %d#0 : i64, i32
  ptx.barrier %t
  ptx.store weak shared[%t], %t : i32, i32
  return
}
