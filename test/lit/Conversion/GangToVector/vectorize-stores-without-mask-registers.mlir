// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v3 --ptx-vectorize | FileCheck %s

// CHECK-LABEL: @known_mask
// CHECK-NOT: masked
// CHECK:     llvm.store {{.*}} : vector<2xi32>
// CHECK:     llvm.store {{.*}} : vector<1xi32>
// CHECK-NOT: masked
func.func @known_mask() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.kernel, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %lane = ptx.lane_constant [0, 4, 8, 12] : i32
  %mask = ptx.lane_constant [1, 1, 1, 0] : i1
  ptx.store weak shared[%lane], %lane if %mask : i32, i32
  return
}

// CHECK-LABEL: @shared_memory_blends
// CHECK-NOT:  masked
// CHECK:      %[[BLENDED:.*]] = arith.select {{.*}} : vector<4xi1>, vector<4xi32>
// CHECK-NEXT: llvm.store %[[BLENDED]]
func.func @shared_memory_blends() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.kernel, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %n = ptx.sreg nctaid_x
  %lane = ptx.lane_constant [0, 4, 8, 12] : i32
  %mask = arith.cmpi ult, %lane, %n : i32
  ptx.store weak shared[%lane], %lane if %mask : i32, i32
  return
}

// Another block may be writing the other elements. The test for a full gang is scalar.
// CHECK-LABEL: @global_memory_does_not
// CHECK:     arith.cmpi {{.*}}%c12_i32{{.*}} : i32
// CHECK:     cf.cond_br
// CHECK-DAG: llvm.store {{.*}} : vector<4xi32>
// CHECK-DAG: llvm.intr.masked.store
func.func @global_memory_does_not() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.kernel, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %n = ptx.sreg nctaid_x
  %lane = ptx.lane_constant [0, 4, 8, 12] : i32
  %address = arith.extui %lane : i32 to i64
  %mask = arith.cmpi ult, %lane, %n : i32
  ptx.store weak global[%address], %lane if %mask : i64, i32
  return
}
