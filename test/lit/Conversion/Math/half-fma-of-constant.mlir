// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v3 --ptx-expand-math \
// RUN:   | FileCheck %s --implicit-check-not=f64 --implicit-check-not=math.fma

// A factor of 1 or -1 leaves a sum, which needs no test for a tie.
// CHECK-LABEL: @sum
// CHECK-COUNT-2: math.fma {{.*}} : vector<8xf32>
func.func @sum(%a: vector<8xi32>, %c: vector<8xi32>) -> vector<8xi32> attributes {
    ptx.stage = #ptx.stage<vector>} {
  %ones = arith.constant dense<0x3f80bf80> : vector<8xi32>
  %d = ptx.half fma bf16 %a, %ones, %c : vector<8xi32>
  return %d : vector<8xi32>
}

// Pairs of f16 are converted where they lie.
// CHECK-LABEL: @product
// CHECK: math.fma {{.*}} : vector<16xf32>
func.func @product(%a: vector<8xi32>, %b: vector<8xi32>) -> vector<8xi32> attributes {
    ptx.stage = #ptx.stage<vector>} {
  %zeros = arith.constant dense<0x80008000> : vector<8xi32>
  %d = ptx.half fma f16 %a, %b, %zeros : vector<8xi32>
  return %d : vector<8xi32>
}

// CHECK-LABEL: @only_one_half_is_one
// CHECK-COUNT-8: math.fma
func.func @only_one_half_is_one(%a: vector<8xi32>, %c: vector<8xi32>) -> vector<8xi32> attributes {
    ptx.stage = #ptx.stage<vector>} {
  %b = arith.constant dense<0x3f813f80> : vector<8xi32>
  %d = ptx.half fma bf16 %a, %b, %c : vector<8xi32>
  return %d : vector<8xi32>
}
