// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v4 --ptx-specialize='block=32' \
// RUN:   --ptx-split-barriers --ptx-divergence-to-mask --ptx-vectorize \
// RUN:   | FileCheck %s --implicit-check-not=call

// One function serves all products of a form, with no loop over lanes.
// CHECK: func.func private @mma.plain.f16.f16.a2b1.2x16
// CHECK-COUNT-64: math.fma {{.*}} : vector<16xf32>
// CHECK-NOT: math.fma
// CHECK-LABEL: func.func @chain
// CHECK: call @load_tiles.shared.x4.2x16(%[[TILES:[0-9]+]],
// CHECK-NOT: llvm.store {{.*}} vector<16xi32>
// CHECK: call @unpack_a.f16.x2.2x16(%[[A:[0-9]+]], %[[TILES]],
// CHECK: call @unpack_b.f16.x1.2x16
// CHECK: call @mma.plain.f16.f16.a2b1.2x16(%[[SUMS:[0-9]+]], %[[A]],
// CHECK-NOT: llvm.{{load|store}}
// CHECK: call @unpack_b.f16.x1.2x16
// CHECK-NEXT: call @mma.plain.f16.f16.a2b1.2x16(%[[SUMS]], %[[A]],
func.func @chain() attributes {ptx.kernel} {
  %zero = arith.constant 0.0 : f32
  %c16 = arith.constant 16 : i32
  %lane = ptx.laneid
  %row = arith.muli %lane, %c16 : i32
  %t:4 = ptx.load_tiles [%row] : i32 -> i32, i32, i32, i32
  %c:4 = ptx.mma plain f16(%t#0, %t#1) f16(%t#2) + (%zero, %zero, %zero, %zero)
      : (i32, i32) (i32) (f32, f32, f32, f32)
  %d:4 = ptx.mma plain f16(%t#0, %t#1) f16(%t#3) + (%c#0, %c#1, %c#2, %c#3)
      : (i32, i32) (i32) (f32, f32, f32, f32)
  ptx.store weak shared[%row], %d#0, %d#1, %d#2, %d#3 : i32, f32, f32, f32, f32
  return
}
