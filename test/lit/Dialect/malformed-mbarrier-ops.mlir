// RUN: ptx-opt %s --split-input-file --verify-diagnostics

func.func @address(%n: i32, %wide: i64) {
  // expected-error @+1 {{needs an i32 address in 'shared', but has 'i64'}}
  ptx.mbarrier_init shared[%wide] count %n : i64
  return
}

// -----

func.func @space(%at: i32, %n: i32) {
  // expected-error @+1 {{cannot write to 'const'}}
  ptx.mbarrier_expect_tx const[%at], %n : i32
  return
}

// -----

func.func @ordering(%at: i32, %n: i32) {
  // expected-error @+1 {{needs the ordering 'relaxed' or 'release', but has 'weak'}}
  %0 = ptx.mbarrier_arrive shared[%at] weak count %n : i32
  return
}

// -----

func.func @narrow_state(%at: i32, %n: i32) {
  // expected-error @+1 {{needs an i64 state, or 'parity' and an i32}}
  %0 = ptx.mbarrier_test shared[%at], %n : i32, i32
  return
}

// -----

func.func @wide_parity(%at: i32, %wide: i64) {
  // expected-error @+1 {{needs an i64 state, or 'parity' and an i32}}
  %0 = ptx.mbarrier_test shared[%at] parity, %wide : i32, i64
  return
}
