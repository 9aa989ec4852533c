// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v2 --ptx-expand-math | FileCheck %s

// CHECK-LABEL: @words_divide_as_doubles
// CHECK:         arith.divf {{.*}} : vector<8xf64>
// CHECK-NOT:     arith.remsi
func.func @words_divide_as_doubles(%a: vector<8xi32>, %b: vector<8xi32>)
    -> vector<8xi32> attributes {ptx.stage = #ptx.stage<vector>} {
  %r = arith.remsi %a, %b : vector<8xi32>
  return %r : vector<8xi32>
}

// CHECK-LABEL: @common_divisor_is_inverted_once
// CHECK:         %[[INVERSE:.*]] = arith.divf {{.*}} : f32
// CHECK:         %[[LANES:.*]] = vector.broadcast %[[INVERSE]]
// CHECK:         arith.mulf %{{.*}}, %[[LANES]]
func.func @common_divisor_is_inverted_once(%a: vector<8xi16>, %n: i16)
    -> vector<8xi16> attributes {ptx.stage = #ptx.stage<vector>} {
  %b = vector.broadcast %n : i16 to vector<8xi16>
  %q = arith.divui %a, %b : vector<8xi16>
  return %q : vector<8xi16>
}

// CHECK-LABEL: @constants_and_scalars_are_left_to_llvm
// CHECK:         arith.divui {{.*}} : vector<8xi32>
// CHECK:         arith.divui {{.*}} : i32
func.func @constants_and_scalars_are_left_to_llvm(%a: vector<8xi32>, %m: i32,
    %n: i32) -> (vector<8xi32>, i32) attributes {ptx.stage = #ptx.stage<vector>} {
  %seven = arith.constant dense<7> : vector<8xi32>
  %p = arith.divui %a, %seven : vector<8xi32>
  %q = arith.divui %m, %n : i32
  return %p, %q : vector<8xi32>, i32
}

// CHECK-LABEL: @wide_product_is_built_from_halves
// CHECK-NOT:     arith.mului_extended
// CHECK-COUNT-5: arith.muli {{.*}} : vector<8xi64>
func.func @wide_product_is_built_from_halves(%a: vector<8xi64>,
    %b: vector<8xi64>) -> vector<8xi64> attributes {ptx.stage = #ptx.stage<vector>} {
  %low, %high = arith.mului_extended %a, %b : vector<8xi64>
  return %high : vector<8xi64>
}
