// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v4 --ptx-specialize='block=128' \
// RUN:   --ptx-split-barriers --ptx-divergence-to-mask --ptx-vectorize \
// RUN:   | FileCheck %s

// The sums cross a barrier on both sides, and are never copied.
// CHECK-LABEL: func.func @in_a_loop
// CHECK-NOT: llvm.load {{.*}} vector<16xf32>
// CHECK: call @wgmma.
// CHECK-NOT: llvm.store {{.*}} vector<16xf32>
// CHECK: llvm.load {{.*}} vector<16xf32>
func.func @in_a_loop() attributes {ptx.kernel} {
  %true = arith.constant true
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %layout = arith.constant 0x1000080000 : i64
  %end = ptx.sreg ctaid_x
  %a = ptx.laneid
  %x = arith.sitofp %a : i32 to f32
  cf.br ^loop(%c0, %x, %x, %x, %x : i32, f32, f32, f32, f32)
^loop(%i: i32, %s0: f32, %s1: f32, %s2: f32, %s3: f32):
  ptx.barrier %c0
  %d:4 = ptx.wgmma plain f16(%a, %a, %a, %a) f16 [%c0, %layout]
      + %true(%s0, %s1, %s2, %s3) : f32, f32, f32, f32
  ptx.barrier %c0
  %next = arith.addi %i, %c1 : i32
  %more = arith.cmpi ult, %next, %end : i32
  cf.cond_br %more, ^loop(%next, %d#0, %d#1, %d#2, %d#3 : i32, f32, f32, f32, f32), ^done
^done:
  ptx.store weak shared[%a], %d#0 : i32, f32
  return
}

// Here each round finds its sums in another order than the last left them.
// CHECK-LABEL: func.func @swapped
// CHECK: call @wgmma.
// CHECK-COUNT-8: llvm.store {{.*}} vector<16xf32>
func.func @swapped() attributes {ptx.kernel} {
  %true = arith.constant true
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %layout = arith.constant 0x1000080000 : i64
  %end = ptx.sreg ctaid_x
  %a = ptx.laneid
  %x = arith.sitofp %a : i32 to f32
  cf.br ^loop(%c0, %x, %x, %x, %x : i32, f32, f32, f32, f32)
^loop(%i: i32, %s0: f32, %s1: f32, %s2: f32, %s3: f32):
  ptx.barrier %c0
  %d:4 = ptx.wgmma plain f16(%a, %a, %a, %a) f16 [%c0, %layout]
      + %true(%s0, %s1, %s2, %s3) : f32, f32, f32, f32
  ptx.barrier %c0
  %next = arith.addi %i, %c1 : i32
  %more = arith.cmpi ult, %next, %end : i32
  cf.cond_br %more, ^loop(%next, %d#1, %d#0, %d#2, %d#3 : i32, f32, f32, f32, f32), ^done
^done:
  return
}
