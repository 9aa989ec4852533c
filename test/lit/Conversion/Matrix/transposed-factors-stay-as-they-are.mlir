// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v4 --ptx-specialize='block=32' \
// RUN:   --ptx-split-barriers --ptx-divergence-to-mask --ptx-vectorize \
// RUN:   | FileCheck %s

// CHECK-LABEL: func.func @kernel
func.func @kernel() attributes {ptx.kernel} {
  %zero = arith.constant 0.0 : f32
  %c16 = arith.constant 16 : i32
  %lane = ptx.laneid
  %row = arith.muli %lane, %c16 : i32
  // One of these is A, so both must be transposed.
  // CHECK: call @load_tiles.shared.transposed.x2
  %mixed:2 = ptx.load_tiles transposed [%row] : i32 -> i32, i32
  // CHECK: call @load_tiles.shared.x1
  %right = ptx.load_tiles transposed [%row] : i32 -> i32
  // CHECK: call @unpack_b.f16.x2.t2.
  %c:2 = ptx.mma plain f16(%mixed#0, %mixed#0) f16(%mixed#1, %right) + (%zero, %zero)
      : (i32, i32) (i32, i32) (f32, f32)
  ptx.store weak shared[%row], %c#0, %c#1 : i32, f32, f32
  return
}
