// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v2 --ptx-expand-math \
// RUN:   | FileCheck %s --check-prefixes=CHECK,PORTABLE
// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v4 --ptx-expand-math \
// RUN:   | FileCheck %s --check-prefixes=CHECK,AVX512

// CHECK-LABEL: @rounds_in_the_instruction_or_steps_afterwards
// PORTABLE:      arith.addf %arg0, %arg1
// PORTABLE:      arith.addi
// PORTABLE-NOT:  call_intrinsic
// AVX512:        %[[UP:.*]] = arith.constant 10 : i32
// AVX512:        "llvm.x86.avx512.add.ps.512"(%arg0, %arg1, %[[UP]])
func.func @rounds_in_the_instruction_or_steps_afterwards(
    %a: vector<16xf32>, %b: vector<16xf32>) -> vector<16xf32> attributes {ptx.stage = #ptx.stage<vector>} {
  %sum = ptx.rounded add rp %a, %b : vector<16xf32>
  return %sum : vector<16xf32>
}

// CHECK-LABEL: @sixteen_doubles_fill_two_registers
// PORTABLE:      math.sqrt %arg0
// AVX512-COUNT-2: "llvm.x86.avx512.sqrt.pd.512"{{.*}} -> vector<8xf64>
func.func @sixteen_doubles_fill_two_registers(%a: vector<16xf64>)
    -> vector<16xf64> attributes {ptx.stage = #ptx.stage<vector>} {
  %root = ptx.rounded sqrt rz %a : vector<16xf64>
  return %root : vector<16xf64>
}

// CHECK-LABEL: @any_fma_finds_its_error_in_f64
// CHECK:         arith.extf {{.*}} to vector<8xf64>
func.func @any_fma_finds_its_error_in_f64(%a: vector<8xf32>) -> vector<8xf32> attributes {
    ptx.stage = #ptx.stage<vector>} {
  %b = arith.constant dense<100.0> : vector<8xf32>
  %c = arith.constant dense<8388608.0> : vector<8xf32>
  %sum = ptx.rounded fma rm %a, %b, %c : vector<8xf32>
  return %sum : vector<8xf32>
}

// CHECK-LABEL: @small_product_beside_large_constant_stays_in_f32
// CHECK-NOT:     arith.extf
// CHECK-COUNT-2: math.fma
// CHECK-NOT:     arith.extf
func.func @small_product_beside_large_constant_stays_in_f32(%x: vector<8xf32>)
    -> vector<8xf32> attributes {ptx.stage = #ptx.stage<vector>} {
  %a = ptx.saturate %x : vector<8xf32>
  %b = arith.constant dense<100.0> : vector<8xf32>
  %c = arith.constant dense<8388608.0> : vector<8xf32>
  %sum = ptx.rounded fma rm %a, %b, %c : vector<8xf32>
  return %sum : vector<8xf32>
}
