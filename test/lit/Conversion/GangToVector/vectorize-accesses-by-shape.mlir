// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v4 --ptx-vectorize | FileCheck %s
// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v2 --ptx-vectorize \
// RUN:   | FileCheck %s --check-prefix=LOOP
// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v4 --ptx-vectorize --ptx-convert-to-llvm \
// RUN:   | FileCheck %s --check-prefix=LLVM

// CHECK-LABEL: @consecutive(%{{.*}}: !llvm.ptr) -> i32
// CHECK-COUNT-2: llvm.load {{.*}} -> vector<4xf32>
// CHECK-COUNT-2: arith.addf {{.*}} : vector<4xf32>
// LLVM: llvm.func @consecutive
// LLVM: llvm.fadd {{.*}} : vector<4xf32>
func.func @consecutive() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.kernel, ptx.gang = #ptx.gang<width = 8, chunk = 4>} {
  %address = ptx.lane_constant [0, 4, 8, 12, 16, 20, 24, 28] : i32
  %x = ptx.load weak shared[%address] : i32, f32
  %y = arith.addf %x, %x : f32
  ptx.store weak shared[%address], %y : i32, f32
  return
}

// CHECK-LABEL: @pairs
// CHECK-COUNT-2: llvm.load {{.*}} -> vector<4xf32>
// CHECK-DAG: vector.shuffle {{.*}} [0, 2, 4, 6]
// CHECK-DAG: vector.shuffle {{.*}} [1, 3, 5, 7]
func.func @pairs() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.kernel, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %address = ptx.lane_constant [0, 8, 16, 24] : i32
  %x, %y = ptx.load weak shared[%address] : i32, f32, f32
  %z = arith.addf %x, %y : f32
  ptx.store weak shared[%address], %z : i32, f32
  return
}

// The plain load is right only if no lane's index wrapped.
// CHECK-LABEL: @widened_index
// CHECK: %[[FITS:.*]] = arith.cmpi sle, %{{.*}}, %c2147483635_i32
// CHECK: cf.cond_br %[[FITS]]
// CHECK: llvm.load {{.*}} -> vector<4xi32>
// CHECK: llvm.intr.masked.gather
func.func @widened_index() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.kernel, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %n = ptx.sreg nctaid_x
  %lane = ptx.lane_constant [0, 4, 8, 12] : i32
  %index = arith.addi %n, %lane : i32
  %address = arith.extsi %index : i32 to i64
  %x = ptx.load weak global[%address] : i64, i32
  ptx.store weak shared[%lane], %x : i32, i32
  return
}

// CHECK-LABEL: @indirect
// CHECK: llvm.intr.masked.gather
// LOOP-LABEL: @indirect
// LOOP-NOT: masked.gather
// LOOP: llvm.load {{.*}} -> i32
func.func @indirect() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.kernel, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %lane = ptx.lane_constant [0, 4, 8, 12] : i32
  %link = ptx.load weak shared[%lane] : i32, i32
  %x = ptx.load weak shared[%link] : i32, i32
  ptx.store weak shared[%lane], %x : i32, i32
  return
}

// CHECK-LABEL: @atomics
// CHECK-NOT: llvm.atomicrmw
// CHECK: vector.reduction <add>
// CHECK: llvm.atomicrmw add
// CHECK-NOT: llvm.atomicrmw
func.func @atomics() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.kernel, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %lane = ptx.lane_constant [0, 4, 8, 12] : i32
  %old = ptx.atomic relaxed shared[%lane] add %lane : i32, i32
  %total = ptx.window global
  %unused = ptx.atomic relaxed global[%total] add %old : i64, i32
  return
}
