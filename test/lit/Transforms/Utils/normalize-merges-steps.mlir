// RUN: ptx-opt %s --ptx-normalize-loops | FileCheck %s

// CHECK: %[[STEP:.*]] = arith.addi %arg1, %arg1
// CHECK: arith.addi %[[I:.*]], %arg1
// CHECK: %[[NEXT:.*]] = arith.addi %[[I]], %[[STEP]]
// CHECK: arith.cmpi slt, %[[NEXT]]
func.func @unrolled_twice(%first: i32, %step: i32, %n: i32) {
  cf.br ^loop(%first : i32)
^loop(%i: i32):
  %middle = arith.addi %i, %step : i32
  ptx.store weak shared[%middle], %i : i32, i32
  %next = arith.addi %middle, %step : i32
  %more = arith.cmpi slt, %next, %n : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}
