// RUN: ptx-opt %s --ptx-lower-exact | FileCheck %s --implicit-check-not=ptx.settle

// CHECK-LABEL: @after_the_loop
// CHECK: math.fma
// CHECK: cf.cond_br
// CHECK: %[[SETTLED:.*]] = ptx.settle
// CHECK: return %[[SETTLED]]
func.func @after_the_loop(%x: f32, %limit: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  cf.br ^loop(%zero : f32)
^loop(%sum: f32):
  %next = ptx.exact fma rn %x, %x, %sum : f32
  %more = arith.cmpf olt, %next, %limit : f32
  cf.cond_br %more, ^loop(%next : f32), ^exit
^exit:
  return %sum : f32
}

// The other value must keep its own NaN.
// CHECK-LABEL: @before_a_choice
// CHECK: %[[SETTLED:.*]] = ptx.settle
// CHECK: %[[CHOSEN:.*]] = arith.select %{{.*}}, %[[SETTLED]], %arg0
// CHECK: return %[[CHOSEN]]
func.func @before_a_choice(%x: f32, %p: i1) -> f32 {
  %square = ptx.exact mul rn %x, %x : f32
  %chosen = arith.select %p, %square, %x : f32
  return %chosen : f32
}

// CHECK-LABEL: @sign_is_seen
// CHECK: %[[SETTLED:.*]] = ptx.settle
// CHECK: math.copysign %arg0, %[[SETTLED]]
func.func @sign_is_seen(%x: f32) -> f32 {
  %square = ptx.exact mul rn %x, %x : f32
  %signed = math.copysign %x, %square : f32
  return %signed : f32
}

// A later result has the NaN of an earlier one, whatever lies between.
// CHECK-LABEL: @doubles_hand_theirs_on
// CHECK: %[[FIRST:.*]] = ptx.settle %{{.*}} from %arg0, %arg1 :
// CHECK: ptx.settle %{{.*}} from %[[FIRST]], %arg0 :
func.func @doubles_hand_theirs_on(%x: f64, %y: f64) -> f64 {
  %quotient = ptx.exact div rn %x, %y : f64
  %negative = arith.negf %quotient : f64
  %sum = ptx.exact add rn %negative, %x : f64
  return %sum : f64
}

// CHECK-LABEL: @doubles_only_compared
func.func @doubles_only_compared(%x: f64, %y: f64) -> i1 {
  %product = ptx.exact mul rn %x, %y : f64
  %sum = ptx.exact add rn %product, %x : f64
  %less = arith.cmpf olt, %sum, %y : f64
  return %less : i1
}
