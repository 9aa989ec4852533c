// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v3 --ptx-vectorize | FileCheck %s

// CHECK-LABEL: @quads
// CHECK-COUNT-8: llvm.load {{.*}} -> vector<4xf32>
// CHECK-NOT:     llvm.load
// CHECK-DAG:     vector.shuffle {{.*}} [0, 8, 1, 9, 4, 12, 5, 13]
// CHECK-DAG:     vector.shuffle {{.*}} [0, 1, 8, 9, 4, 5, 12, 13]
func.func @quads() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.kernel, ptx.gang = #ptx.gang<width = 8, chunk = 8>} {
  %address = ptx.lane_constant [0, 16, 32, 48, 64, 80, 96, 112] : i32
  %v:4 = ptx.load weak shared[%address] : i32, f32, f32, f32, f32
  %0 = math.fma %v#0, %v#1, %v#2 : f32
  %1 = arith.addf %0, %v#3 : f32
  %lane = ptx.lane_constant [0, 4, 8, 12, 16, 20, 24, 28] : i32
  ptx.store weak shared[%lane], %1 : i32, f32
  return
}

// A lane that is off reads scratch memory.
// CHECK-LABEL: @records_anywhere
// CHECK-NOT:     gather
// CHECK:         arith.select {{.*}} : vector<4xi1>, vector<4xi64>
// CHECK-COUNT-4: llvm.load {{.*}} -> vector<4xi32>
// CHECK-NOT:     gather
func.func @records_anywhere() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.kernel, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %lane = ptx.lane_constant [0, 4, 8, 12] : i32
  %link = ptx.load weak shared[%lane] : i32, i32
  %mask = arith.cmpi ne, %link, %lane : i32
  %v:4 = ptx.load weak shared[%link] if %mask : i32, i32, i32, i32, i32
  %0 = arith.addi %v#0, %v#1 : i32
  %1 = arith.addi %v#2, %v#3 : i32
  %2 = arith.muli %0, %1 : i32
  ptx.store weak shared[%lane], %2 : i32, i32
  return
}

// What follows a record of 12 bytes may not be mapped.
// CHECK-LABEL: @no_piece_passes_the_end
// CHECK:     llvm.load {{.*}} -> vector<4xi32>
// CHECK-NOT: llvm.load {{.*}} -> vector<4xi32>
func.func @no_piece_passes_the_end() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.kernel, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %lane = ptx.lane_constant [0, 4, 8, 12] : i32
  %link = ptx.load weak shared[%lane] : i32, i32
  %v:3 = ptx.load weak shared[%link] : i32, i32, i32, i32
  %0 = arith.addi %v#0, %v#1 : i32
  %1 = arith.muli %0, %v#2 : i32
  ptx.store weak shared[%lane], %1 : i32, i32
  return
}

// A whole page lies between each two records, and need not be mapped.
// CHECK-LABEL: @no_piece_enters_a_page_between
// CHECK-NOT: llvm.load {{.*}} -> vector<4xi32>
// CHECK:     llvm.store
func.func @no_piece_enters_a_page_between() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.kernel, ptx.gang = #ptx.gang<width = 8, chunk = 8>} {
  %address = ptx.lane_constant [0, 4108, 8216, 12324, 16432, 20540, 24648, 28756] : i64
  %v:3 = ptx.load weak global[%address] : i64, i32, i32, i32
  %0 = arith.addi %v#0, %v#1 : i32
  %1 = arith.muli %0, %v#2 : i32
  %lane = ptx.lane_constant [0, 4, 8, 12, 16, 20, 24, 28] : i32
  ptx.store weak shared[%lane], %1 : i32, i32
  return
}

// Other threads own the bytes between the records.
// CHECK-LABEL: @stores_leave_gaps
// CHECK-COUNT-4: llvm.store {{.*}} : i64
// CHECK-NOT:     llvm.store
func.func @stores_leave_gaps() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.kernel, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %address = ptx.lane_constant [0, 18, 36, 54] : i32
  %half = ptx.lane_constant [1, 2, 3, 5] : i16
  ptx.store weak shared[%address], %half, %half, %half, %half : i32, i16, i16, i16, i16
  return
}

// CHECK-LABEL: @rows_read_once
// CHECK:     llvm.load {{.*}} -> vector<4xi32>
// CHECK-NOT: llvm.load
func.func @rows_read_once() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.kernel, ptx.gang = #ptx.gang<width = 8, chunk = 4>} {
  %column = ptx.lane_constant [0, 4, 8, 12, 0, 4, 8, 12] : i32
  %lane = ptx.lane_constant [0, 4, 8, 12, 16, 20, 24, 28] : i32
  %x = ptx.load weak shared[%column] : i32, i32
  ptx.store weak shared[%lane], %x : i32, i32
  return
}
