// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v3 --ptx-vectorize | FileCheck %s

// Only global memory flushes an f32.
// CHECK-LABEL: @shared_row
// CHECK-NOT: {{cmpxchg|flush|cond_br}}
// CHECK:     arith.addf {{.*}} : vector<8xf32>
// CHECK-NOT: {{cmpxchg|flush|cond_br}}
// CHECK:     return
func.func @shared_row() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.kernel, ptx.gang = #ptx.gang<width = 8, chunk = 8>} {
  %lane = ptx.lane_constant [0, 4, 8, 12, 16, 20, 24, 28] : i32
  %old = ptx.atomic relaxed shared[%lane] addf %lane : i32, i32
  return
}

// Four lanes at a time if the row is aligned, and otherwise one.
// CHECK-LABEL: @global_row
// CHECK: ptx.flush {{.*}} : vector<4xf32>
// CHECK: llvm.cmpxchg {{.*}} i128
// CHECK: llvm.cmpxchg {{.*}} i32
func.func @global_row() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.kernel, ptx.gang = #ptx.gang<width = 8, chunk = 8>} {
  %c0 = arith.constant 0 : i32
  %base = ptx.load weak param[%c0] : i32, i64
  %lane = ptx.lane_constant [0, 4, 8, 12, 16, 20, 24, 28] : i64
  %address = arith.addi %base, %lane : i64
  %old = ptx.atomic relaxed global[%address] addf %c0 : i64, i32
  return
}

// CHECK-LABEL: @lanes_collide
// CHECK-NOT: arith.addf {{.*}} vector
// CHECK:     arith.addf {{.*}} : f32
func.func @lanes_collide() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.kernel, ptx.gang = #ptx.gang<width = 8, chunk = 8>} {
  %lane = ptx.lane_constant [0, 4, 8, 12, 16, 20, 24, 24] : i32
  %old = ptx.atomic relaxed shared[%lane] addf %lane : i32, i32
  return
}
