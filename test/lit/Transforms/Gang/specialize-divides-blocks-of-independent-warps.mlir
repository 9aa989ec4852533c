// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v4 --ptx-specialize='block=32,4 parts=2' | FileCheck %s
// A part must have whole warps.
// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v4 --ptx-specialize='block=8,4 parts=2' \
// RUN:   | FileCheck %s --check-prefix=WHOLE
// WHOLE: @indices{{.*}}#ptx.block<8, 4, 1>
// Quick code without a loop is never long.
// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v4 --ptx-specialize='block=32,4 parts=2 jam=false' \
// RUN:   | FileCheck %s --check-prefix=QUICK
// QUICK: @indices{{.*}}#ptx.block<32, 4, 1>

// CHECK-LABEL: @indices
// CHECK-SAME: #ptx.block<32, 2, 1>
// CHECK: %[[INDEX:.*]] = ptx.sreg ctaid_y
// CHECK: %[[BLOCK:.*]] = arith.divui %[[INDEX]], %c2_i32
// CHECK: %[[PARTS:.*]] = ptx.sreg nctaid_y
// CHECK: %[[BLOCKS:.*]] = arith.divui %[[PARTS]], %c2_i32
// CHECK: ptx.store weak global[%{{.*}}], %[[BLOCK]], %[[BLOCKS]], %c4_i32, %c32_i32
func.func @indices() attributes {ptx.kernel} {
  %out = ptx.window global
  %block = ptx.sreg ctaid_y
  %blocks = ptx.sreg nctaid_y
  %rows = ptx.sreg ntid_y
  %columns = ptx.sreg ntid_x
  ptx.store weak global[%out], %block, %blocks, %rows, %columns : i64, i32, i32, i32, i32
  return
}

// CHECK-LABEL: @shares_memory
// CHECK-SAME: #ptx.block<32, 4, 1>
func.func @shares_memory() attributes {ptx.kernel} {
  %thread = ptx.threadid
  ptx.store weak shared[%thread], %thread : i32, i32
  return
}

// CHECK-LABEL: @points_to_shared_memory
// CHECK-SAME: #ptx.block<32, 4, 1>
func.func @points_to_shared_memory() attributes {ptx.kernel} {
  %thread = ptx.threadid
  %address = ptx.to_generic shared %thread
  ptx.store weak generic[%address], %thread : i64, i32
  return
}

// CHECK-LABEL: @signals
// CHECK-SAME: #ptx.block<32, 4, 1>
func.func @signals() attributes {ptx.kernel} {
  %out = ptx.window global
  %thread = ptx.threadid
  ptx.store relaxed global[%out], %thread : i64, i32
  return
}

// CHECK-LABEL: @meets
// CHECK-SAME: #ptx.block<32, 4, 1>
func.func @meets() attributes {ptx.kernel} {
  %c0 = arith.constant 0 : i32
  ptx.barrier %c0
  return
}

// All threads of a block have the same %smid.
// CHECK-LABEL: @asks_for_its_worker
// CHECK-SAME: #ptx.block<32, 4, 1>
func.func @asks_for_its_worker() attributes {ptx.kernel} {
  %out = ptx.window global
  %worker = ptx.sreg worker
  ptx.store weak global[%out], %worker : i64, i32
  return
}
