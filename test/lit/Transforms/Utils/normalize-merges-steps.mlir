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

// CHECK-LABEL: @counts_down
// CHECK: %[[STEP:.*]] = arith.subi %c0_i32, %arg1
// CHECK: %[[NEXT:.*]] = arith.addi %{{.*}}, %[[STEP]]
// CHECK: arith.cmpi sgt, %[[NEXT]]
func.func @counts_down(%first: i32, %step: i32, %n: i32) {
  cf.br ^loop(%first : i32)
^loop(%i: i32):
  %next = arith.subi %i, %step : i32
  %more = arith.cmpi sgt, %next, %n : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}

// What is subtracted from the step is no counter.
// CHECK-LABEL: @alternates
// CHECK-NOT: arith.addi
// CHECK: arith.subi %arg1, %{{.*}}
// CHECK-NOT: arith.addi
func.func @alternates(%first: i32, %step: i32, %n: i32) {
  cf.br ^loop(%first : i32)
^loop(%i: i32):
  %next = arith.subi %step, %i : i32
  %more = arith.cmpi sgt, %next, %n : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}
