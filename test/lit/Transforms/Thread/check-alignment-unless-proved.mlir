// RUN: ptx-opt %s --ptx-check-alignment | FileCheck %s --implicit-check-not=ptx.trap

// CHECK-LABEL: @proved
func.func @proved(%i: i64) attributes {
    ptx.known_params = #ptx.known_params<multiples = [16], values = []>} {
  %c0 = arith.constant 0 : i32
  %c4 = arith.constant 4 : i64
  %base = ptx.load weak param[%c0] : i32, i64
  %offset = arith.muli %i, %c4 : i64
  %address = arith.addi %base, %offset : i64
  ptx.store weak global[%address], %c0 : i64, i32
  return
}

// A vector needs its whole size, which a step of 4 does not keep.
// CHECK-LABEL: @wider_than_the_step
// CHECK: arith.andi %{{.*}}, %c7_i64
// CHECK: ptx.trap misaligned
func.func @wider_than_the_step(%i: i64) attributes {
    ptx.known_params = #ptx.known_params<multiples = [16], values = []>} {
  %c0 = arith.constant 0 : i32
  %c4 = arith.constant 4 : i64
  %base = ptx.load weak param[%c0] : i32, i64
  %offset = arith.muli %i, %c4 : i64
  %address = arith.addi %base, %offset : i64
  ptx.store weak global[%address], %c0, %c0 : i64, i32, i32
  return
}

// One test of the pointer stands for all that lie whole words from it.
// CHECK-LABEL: @loop
// CHECK-SAME: (%[[BASE:[^:]*]]:
// CHECK: arith.andi %[[BASE]], %c3_i64
// CHECK: ptx.trap misaligned
// CHECK-NEXT: cf.br
func.func @loop(%base: i64, %end: i64) attributes {
    ptx.known_params = #ptx.known_params<multiples = [16], values = []>} {
  %c4 = arith.constant 4 : i64
  cf.br ^loop(%base : i64)
^loop(%address: i64):
  %value = ptx.load weak global[%address] : i64, i32
  %next = arith.addi %address, %c4 : i64
  ptx.store weak global[%next], %value : i64, i32
  %more = arith.cmpi ult, %next, %end : i64
  cf.cond_br %more, ^loop(%next : i64), ^done
^done:
  return
}

// The first round proves nothing of the second.
// CHECK-LABEL: @loop_by_bytes
// CHECK: ^bb1(%[[ADDRESS:[0-9]+]]:
// CHECK: arith.andi %[[ADDRESS]], %c3_i64
// CHECK: ptx.trap misaligned
func.func @loop_by_bytes(%base: i64, %end: i64) attributes {
    ptx.known_params = #ptx.known_params<multiples = [16], values = []>} {
  %c1 = arith.constant 1 : i64
  cf.br ^loop(%base : i64)
^loop(%address: i64):
  %value = ptx.load weak global[%address] : i64, i32
  %next = arith.addi %address, %c1 : i64
  %more = arith.cmpi ult, %next, %end : i64
  cf.cond_br %more, ^loop(%next : i64), ^done
^done:
  return
}

// An access that may be skipped neither faults in front of its loop, nor stands
// for a later one.
// CHECK-LABEL: @guarded
// CHECK: ^bb1:
// CHECK: ptx.trap misaligned
// CHECK: ^bb2:
// CHECK: ptx.trap misaligned
func.func @guarded(%address: i64, %p: i1, %more: i1) attributes {
    ptx.known_params = #ptx.known_params<multiples = [16], values = []>} {
  cf.br ^loop
^loop:
  %value = ptx.load weak global[%address] if %p : i64, i32
  cf.cond_br %more, ^loop, ^done
^done:
  ptx.store weak global[%address], %value : i64, i32
  return
}
