// RUN: ptx-opt %s --split-input-file --verify-diagnostics \
// RUN:   --ptx-specialize --ptx-split-barriers --ptx-divergence-to-mask --ptx-vectorize \
// RUN:   --ptx-convert-to-llvm

func.func @variable() attributes {ptx.kernel} {
  // expected-error @+1 {{must be lowered by 'ptx-lower-calls' before stage 'gang'}}
  %address = ptx.variable 4 align 4
  return
}

// -----

func.func @call() attributes {ptx.kernel} {
  // expected-error @+1 {{must be lowered by 'ptx-lower-calls' before stage 'gang'}}
  call @call() : () -> ()
  return
}

// -----

func.func @pragma() attributes {ptx.kernel} {
  cf.br ^loop
^loop:
  // expected-error @+1 {{must be lowered by 'ptx-unroll' before stage 'regions'}}
  ptx.unroll_hint 1
  cf.br ^loop
}

// -----

func.func @arithmetic() attributes {ptx.kernel} {
  %address = arith.constant 0 : i32
  %x = ptx.load weak shared [%address] : i32, f32
  // expected-error @+1 {{must be lowered by 'ptx-expand-math' before stage 'llvm'}}
  %y = ptx.saturate %x : f32
  ptx.store weak shared [%address], %y : i32, f32
  return
}

// -----

// expected-error @+1 {{'ptx-specialize' needs the body of 'declared'}}
func.func private @declared()

// -----

// expected-error @+1 {{'ptx-specialize' needs a function without arguments or results}}
func.func @device_function(%x: i32) { return }
