// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v2 --ptx-expand-math | FileCheck %s

// CHECK-LABEL: @relu_is_one_select
// CHECK:         %[[ZERO:.*]] = arith.constant 0.0
// CHECK-NEXT:    %[[ABOVE:.*]] = arith.cmpf ogt, %arg0, %[[ZERO]]
// CHECK-NEXT:    %[[MAX:.*]] = arith.select %[[ABOVE]], %arg0, %[[ZERO]]
// CHECK-NEXT:    return %[[MAX]]
func.func @relu_is_one_select(%x: f32) -> f32 attributes {ptx.stage = #ptx.stage<vector>} {
  %zero = arith.constant 0.0 : f32
  %y = ptx.max %zero, %x : f32
  return %y : f32
}

// CHECK-LABEL: @negative_zero_can_beat_the_constant
// CHECK:         arith.ori
func.func @negative_zero_can_beat_the_constant(%x: f32) -> f32 attributes {
    ptx.stage = #ptx.stage<vector>} {
  %zero = arith.constant 0.0 : f32
  %y = ptx.min %zero, %x : f32
  return %y : f32
}
