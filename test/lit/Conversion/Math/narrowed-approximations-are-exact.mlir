// RUN: ptx-opt %s --ptx-choose-approximations | FileCheck %s

// CHECK-LABEL: @scaled_and_narrowed
// CHECK: ptx.approx lg2 ftz exact
func.func @scaled_and_narrowed(%x: f32) -> i16 {
  %ln2 = arith.constant 0.693147182 : f32
  %log2 = ptx.approx lg2 ftz %x : f32
  %log = arith.mulf %log2, %ln2 : f32
  %half = ptx.narrow f16 rn %log : f32 to i16
  return %half : i16
}

// CHECK-LABEL: @through_a_join
// CHECK: ptx.approx ex2 exact
// CHECK: ptx.approx rcp exact
func.func @through_a_join(%x: f32, %small: i1) -> i16 {
  cf.cond_br %small, ^join(%x : f32), ^large
^large:
  %power = ptx.approx ex2 %x : f32
  %reciprocal = ptx.approx rcp %power : f32
  cf.br ^join(%reciprocal : f32)
^join(%y: f32):
  %half = ptx.narrow bf16 rn %y : f32 to i16
  return %half : i16
}

// As in attention, where the powers are also summed.
// CHECK-LABEL: @also_used_whole
// CHECK: ptx.approx ex2 %
func.func @also_used_whole(%x: f32) -> (i16, f32) {
  %power = ptx.approx ex2 %x : f32
  %half = ptx.narrow f16 rn %power : f32 to i16
  return %half, %power : i16, f32
}

// CHECK-LABEL: @with_another_variable
// CHECK: ptx.approx tanh %
func.func @with_another_variable(%x: f32) -> i16 {
  %tanh = ptx.approx tanh %x : f32
  %product = arith.mulf %tanh, %x : f32
  %half = ptx.narrow f16 rn %product : f32 to i16
  return %half : i16
}

// CHECK-LABEL: @narrowed_to_tf32
// CHECK: ptx.approx sin %
func.func @narrowed_to_tf32(%x: f32) -> i32 {
  %sine = ptx.approx sin %x : f32
  %cut = ptx.narrow tf32 rn %sine : f32 to i32
  return %cut : i32
}

// CHECK-LABEL: @other_roots_are_rounded
// CHECK: %[[X:.*]] = ptx.flush
// CHECK: math.sqrt %[[X]]
// CHECK-NOT: ptx.approx
func.func @other_roots_are_rounded(%x: f32) -> f32 {
  %root = ptx.approx sqrt ftz %x : f32
  return %root : f32
}
