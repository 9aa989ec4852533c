// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v4 --ptx-specialize='block=128' \
// RUN:   --ptx-split-barriers --ptx-divergence-to-mask --ptx-vectorize \
// RUN:   | FileCheck %s

// CHECK-LABEL: func.func @chain
// The first product does not read its C, and the second finds it in place.
// CHECK-NOT: llvm.store {{.*}} vector<16xf32>
// CHECK: call @clear.x4.2x16(%[[SUMS:[0-9]+]])
// CHECK: call @wgmma.plain.f16.f16.a4b2.2x16(%[[SUMS]], %[[SUMS]], %[[A:[0-9]+]],
// CHECK-NOT: {{llvm.store|call}}
// CHECK: call @wgmma.plain.f16.f16.a4b2.transposed.2x16(%[[SUMS]], %[[SUMS]], %[[A]],
func.func @chain() attributes {ptx.kernel} {
  %zero = arith.constant 0.0 : f32
  %false = arith.constant false
  %true = arith.constant true
  %c0 = arith.constant 0 : i32
  %layout = arith.constant 0x1000080000 : i64
  %a = ptx.laneid
  %c:4 = ptx.wgmma plain f16(%a, %a, %a, %a) f16 [%c0, %layout]
      + %false(%zero, %zero, %zero, %zero) : f32, f32, f32, f32
  %d:4 = ptx.wgmma plain f16(%a, %a, %a, %a) f16 transposed [%c0, %layout]
      + %true(%c#0, %c#1, %c#2, %c#3) : f32, f32, f32, f32
  ptx.store weak shared[%a], %d#0 : i32, f32
  return
}
