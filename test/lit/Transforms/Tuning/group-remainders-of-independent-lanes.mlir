// RUN: ptx-opt %s --ptx-group-remainders | FileCheck %s

// Lanes take turns by their remainder, from 0 to 3.
// CHECK-LABEL: @independent
// CHECK: arith.cmpi ult, %{{.*}}, %c3_i32
func.func @independent() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c16 = arith.constant 16 : i32
  %n = ptx.sreg nctaid_x
  %lane = ptx.lane_constant [0, 1, 2, 3] : i32
  %trips = arith.subi %n, %lane : i32
  %remainder = arith.andi %trips, %c3 : i32
  %none = arith.cmpi eq, %remainder, %c0 : i32
  cf.cond_br %none, ^middle(%lane : i32), ^single(%lane, %remainder : i32, i32)
^single(%i: i32, %left: i32):
  ptx.store weak shared[%i], %i : i32, i32
  %next = arith.addi %i, %c16 : i32
  %fewer = arith.subi %left, %c1 : i32
  %again = arith.cmpi ne, %fewer, %c0 : i32
  cf.cond_br %again, ^single(%next, %fewer : i32, i32), ^middle(%next : i32)
^middle(%start: i32):
  %enters = arith.cmpi slt, %start, %n : i32
  cf.cond_br %enters, ^unrolled(%start : i32), ^done
^unrolled(%j: i32):
  ptx.store weak shared[%j], %j : i32, i32
  %after = arith.addi %j, %c16 : i32
  %more = arith.cmpi slt, %after, %n : i32
  cf.cond_br %more, ^unrolled(%after : i32), ^done
^done:
  return
}

// Lanes that took turns would not meet.
// CHECK-LABEL: @barrier
// CHECK-NOT: arith.cmpi ult, %{{.*}}, %c3_i32
func.func @barrier() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c16 = arith.constant 16 : i32
  %n = ptx.sreg nctaid_x
  %lane = ptx.lane_constant [0, 1, 2, 3] : i32
  %trips = arith.subi %n, %lane : i32
  %remainder = arith.andi %trips, %c3 : i32
  %none = arith.cmpi eq, %remainder, %c0 : i32
  cf.cond_br %none, ^middle(%lane : i32), ^single(%lane, %remainder : i32, i32)
^single(%i: i32, %left: i32):
  ptx.store weak shared[%i], %i : i32, i32
  %next = arith.addi %i, %c16 : i32
  %fewer = arith.subi %left, %c1 : i32
  %again = arith.cmpi ne, %fewer, %c0 : i32
  cf.cond_br %again, ^single(%next, %fewer : i32, i32), ^middle(%next : i32)
^middle(%start: i32):
  %enters = arith.cmpi slt, %start, %n : i32
  cf.cond_br %enters, ^unrolled(%start : i32), ^done
^unrolled(%j: i32):
  ptx.barrier %c0
  ptx.store weak shared[%j], %j : i32, i32
  %after = arith.addi %j, %c16 : i32
  %more = arith.cmpi slt, %after, %n : i32
  cf.cond_br %more, ^unrolled(%after : i32), ^done
^done:
  return
}

// All lanes have the same turn.
// CHECK-LABEL: @one_remainder
// CHECK-NOT: arith.cmpi ult, %{{.*}}, %c3_i32
func.func @one_remainder() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c16 = arith.constant 16 : i32
  %n = ptx.sreg nctaid_x
  %lane = ptx.lane_constant [0, 1, 2, 3] : i32
  %trips = arith.subi %n, %lane : i32
  %remainder = arith.andi %n, %c3 : i32
  %none = arith.cmpi eq, %remainder, %c0 : i32
  cf.cond_br %none, ^middle(%lane : i32), ^single(%lane, %remainder : i32, i32)
^single(%i: i32, %left: i32):
  ptx.store weak shared[%i], %i : i32, i32
  %next = arith.addi %i, %c16 : i32
  %fewer = arith.subi %left, %c1 : i32
  %again = arith.cmpi ne, %fewer, %c0 : i32
  cf.cond_br %again, ^single(%next, %fewer : i32, i32), ^middle(%next : i32)
^middle(%start: i32):
  %enters = arith.cmpi slt, %start, %n : i32
  cf.cond_br %enters, ^unrolled(%start : i32), ^done
^unrolled(%j: i32):
  ptx.store weak shared[%j], %j : i32, i32
  %after = arith.addi %j, %c16 : i32
  %more = arith.cmpi slt, %after, %n : i32
  cf.cond_br %more, ^unrolled(%after : i32), ^done
^done:
  return
}
