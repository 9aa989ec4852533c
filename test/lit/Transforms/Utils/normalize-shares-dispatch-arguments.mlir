// RUN: ptx-opt %s --ptx-normalize-loops | FileCheck %s

// The header has the entry's number and one value, not one for each entry.
// CHECK-COUNT-3: ^{{bb[0-9]+}}(%{{[0-9]+}}: i32, %{{[0-9]+}}: i64):
// CHECK-NEXT:    cf.switch
func.func @two_entries(%first: i1, %again: i1, %x: i64) {
  cf.cond_br %first, ^a(%x : i64), ^b(%x : i64)
^a(%inA: i64):
  %sum = arith.addi %inA, %x : i64
  cf.br ^b(%sum : i64)
^b(%inB: i64):
  ptx.store weak global[%x], %inB : i64, i64
  cf.cond_br %again, ^a(%inB : i64), ^done
^done:
  return
}
