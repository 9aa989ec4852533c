// RUN: ptx-opt %s --ptx-unroll=threshold=16 | FileCheck %s

// Both loops go round 8 times.
// CHECK-LABEL:   @doubles
// CHECK-COUNT-8: ptx.store
// CHECK-NEXT:    return
func.func @doubles() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c1 = arith.constant 1 : i32
  %end = arith.constant 256 : i32
  cf.br ^loop(%c1 : i32)
^loop(%distance: i32):
  ptx.store weak shared[%distance], %c1 : i32, i32
  %next = arith.shli %distance, %c1 : i32
  %more = arith.cmpi ult, %next, %end : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}

// CHECK-LABEL: @counts
// CHECK:       ptx.store
// CHECK-NOT:   ptx.store
// CHECK:       cf.cond_br
func.func @counts() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c1 = arith.constant 1 : i32
  %end = arith.constant 9 : i32
  cf.br ^loop(%c1 : i32)
^loop(%distance: i32):
  ptx.store weak shared[%distance], %c1 : i32, i32
  %next = arith.addi %distance, %c1 : i32
  %more = arith.cmpi ult, %next, %end : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}
