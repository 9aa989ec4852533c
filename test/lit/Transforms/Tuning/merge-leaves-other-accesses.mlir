// RUN: ptx-opt %s --ptx-merge-accesses | FileCheck %s

// Each lane's second word is the next lane's first.
// CHECK-LABEL: @stencil
// CHECK-COUNT-2: ptx.load
func.func @stencil() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c4 = arith.constant 4 : i32
  %a = ptx.lane_constant [0, 4, 8, 12] : i32
  %b = arith.addi %a, %c4 : i32
  %x = ptx.load weak shared[%a] : i32, i32
  %y = ptx.load weak shared[%b] : i32, i32
  return
}

// CHECK-LABEL: @store_between
// CHECK-COUNT-2: ptx.load
func.func @store_between() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c4 = arith.constant 4 : i32
  %a = ptx.lane_constant [0, 16, 32, 48] : i32
  %b = arith.addi %a, %c4 : i32
  %x = ptx.load weak shared[%a] : i32, i32
  ptx.store weak shared[%x], %c4 : i32, i32
  %y = ptx.load weak shared[%b] : i32, i32
  return
}

// CHECK-LABEL: @load_between
// CHECK-COUNT-2: ptx.store
func.func @load_between() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c4 = arith.constant 4 : i32
  %a = ptx.lane_constant [0, 16, 32, 48] : i32
  %b = arith.addi %a, %c4 : i32
  ptx.store weak shared[%a], %a : i32, i32
  %x = ptx.load weak shared[%c4] : i32, i32
  ptx.store weak shared[%b], %x : i32, i32
  return
}

// CHECK-LABEL: @barrier_between
// CHECK-COUNT-2: ptx.load
func.func @barrier_between() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c4 = arith.constant 4 : i32
  %a = ptx.lane_constant [0, 16, 32, 48] : i32
  %b = arith.addi %a, %c4 : i32
  %x = ptx.load weak shared[%a] : i32, i32
  ptx.barrier %c4
  %y = ptx.load weak shared[%b] : i32, i32
  return
}

// The trap may be what keeps the second load from faulting.
// CHECK-LABEL: @trap_between
// CHECK-COUNT-2: ptx.load
func.func @trap_between() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c4 = arith.constant 4 : i32
  %a = ptx.lane_constant [0, 16, 32, 48] : i32
  %b = arith.addi %a, %c4 : i32
  %x = ptx.load weak shared[%a] : i32, i32
  %bad = arith.cmpi eq, %x, %c4 : i32
  ptx.trap trap by %c4 if %bad
  %y = ptx.load weak shared[%b] : i32, i32
  return
}

// CHECK-LABEL: @other_guard
// CHECK-COUNT-2: ptx.load
func.func @other_guard() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c4 = arith.constant 4 : i32
  %a = ptx.lane_constant [0, 16, 32, 48] : i32
  %b = arith.addi %a, %c4 : i32
  %some = arith.cmpi eq, %a, %c4 : i32
  %x = ptx.load weak shared[%a] : i32, i32
  %y = ptx.load weak shared[%b] if %some : i32, i32
  return
}

// CHECK-LABEL: @volatile
// CHECK-COUNT-2: ptx.load
func.func @volatile() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c4 = arith.constant 4 : i32
  %a = ptx.lane_constant [0, 16, 32, 48] : i32
  %b = arith.addi %a, %c4 : i32
  %x = ptx.load relaxed shared[%a] : i32, i32
  %y = ptx.load relaxed shared[%b] : i32, i32
  return
}

// CHECK-LABEL: @gap_between_stores
// CHECK-COUNT-2: ptx.store
func.func @gap_between_stores() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c4 = arith.constant 4 : i32
  %a = ptx.lane_constant [0, 16, 32, 48] : i32
  %b = arith.addi %a, %c4 : i32
  %c = arith.addi %b, %c4 : i32
  ptx.store weak shared[%a], %a : i32, i32
  ptx.store weak shared[%c], %a : i32, i32
  return
}
