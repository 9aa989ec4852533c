// RUN: ptx-opt %s --split-input-file --verify-diagnostics

func.func @too_few_operands(%a: f32) {
  // expected-error @+1 {{needs 3 operands, but has 2}}
  %0 = ptx.rounded fma rz %a, %a : f32
  return
}

// -----

func.func @nearest_belongs_to_arith(%a: f32) {
  // expected-error @+1 {{that is rz, rm, rp or odd}}
  %0 = ptx.rounded add rn %a, %a : f32
  return
}

// -----

func.func @wrong_storage(%a: f32) {
  // expected-error @+1 {{keeps bf16 in i16, not in 'i32'}}
  %0 = ptx.narrow bf16 rn %a : f32 to i32
  return
}

// -----

func.func @widening_needs_no_rounding(%a: f32) {
  // expected-error @+1 {{an f64 that it narrows}}
  %0 = ptx.to_float rz %a : f32 to f64
  return
}

// -----

func.func @halves_are_not_divided(%a: i32) {
  // expected-error @+1 {{needs add, mul or fma}}
  %0 = ptx.half div f16 %a, %a : i32
  return
}

// -----

func.func @halves_have_16_bits(%a: i32) {
  // expected-error @+1 {{needs f16 or bf16}}
  %0 = ptx.half add e4m3 %a, %a : i32
  return
}

// -----

func.func @bfloats_are_not_flushed(%a: i32) {
  // expected-error @+1 {{flushes only f16}}
  %0 = ptx.half add bf16 ftz %a, %a : i32
  return
}

// -----

func.func @doubles_are_not_flushed(%a: f64) {
  // expected-error @+1 {{flushes only f32}}
  %0 = ptx.exact add rn ftz %a, %a : f64
  return
}
