// RUN: ptx-opt %s --ptx-choose-approximations=exact=true | FileCheck %s

// CHECK-LABEL: @chain
// CHECK: %[[RESULT:.*]] = arith.constant 6.400000e+01
// CHECK-NOT: ptx.approx
// CHECK: return %[[RESULT]]
func.func @chain() -> f32 {
  %eight = arith.constant 8.0 : f32
  %log = ptx.approx lg2 %eight : f32
  %twice = arith.addf %log, %log : f32
  %power = ptx.approx ex2 %twice : f32
  return %power : f32
}

// ptxas leaves the first two to the GPU, and the third gives a NaN.
// CHECK-LABEL: @left_to_the_gpu
// CHECK: ptx.approx tanh exact
// CHECK: ptx.approx rcp exact
// CHECK: ptx.approx sqrt exact
// CHECK: ptx.approx cos exact
func.func @left_to_the_gpu(%x: f32) -> (f32, f32, f32, f32) {
  %c = arith.constant -3.0 : f32
  %tanh = ptx.approx tanh %c : f32
  %reciprocal = ptx.approx rcp exact %c : f32
  %root = ptx.approx sqrt %c : f32
  %cosine = ptx.approx cos %x : f32
  return %tanh, %reciprocal, %root, %cosine : f32, f32, f32, f32
}
