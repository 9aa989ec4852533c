// RUN: ptx-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{a function at stage 'gang' needs 'ptx.gang'}}
func.func @no_gang() attributes {ptx.stage = #ptx.stage<gang>} { return }

// -----

// expected-error @+1 {{a function at stage 'masked' needs a body, and has no arguments or results}}
func.func @argument(%x: i32) attributes {
    ptx.stage = #ptx.stage<masked>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} { return }

// -----

func.func @thread_index() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %block = ptx.sreg ctaid_x
  // expected-error @+1 {{must be lowered by 'ptx-specialize' before stage 'gang'}}
  %thread = ptx.sreg tid_x
  return
}

// -----

func.func @barrier() attributes {
    ptx.stage = #ptx.stage<regions>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %id = arith.constant 0 : i32
  // expected-error @+1 {{must be lowered by 'ptx-split-barriers' before stage 'regions'}}
  ptx.barrier %id
  return
}

// -----

func.func @load(%address: i64) attributes {ptx.stage = #ptx.stage<vector>} {
  // expected-error @+1 {{must be lowered by 'ptx-vectorize' before stage 'vector'}}
  %0 = ptx.load weak global [%address] : i64, i32
  return
}

// -----

func.func @few_lanes() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  // expected-error @+1 {{needs a number for each of 4 lanes, but has 2}}
  %0 = ptx.lane_constant [0, 1] : i32
  return
}

// -----

func.func @lanes_of_no_gang() {
  // expected-error @+1 {{needs a function that runs in gangs}}
  %0 = ptx.lane_constant [0, 1] : i32
  return
}

// -----

func.func @trap_of_nobody() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  // expected-error @+1 {{needs the thread's index once it runs in a gang}}
  ptx.trap trap
  return
}
