// RUN: ptx-opt %s --ptx-merge-accesses | FileCheck %s

// CHECK-LABEL: @fields_of_two_types
// CHECK:      %[[V:.*]]:2 = ptx.load weak shared{{.*}} : i32, f32, f32
// CHECK-NEXT: arith.bitcast %[[V]]#0 : f32 to i32
// CHECK-NOT:  ptx.load
func.func @fields_of_two_types() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c4 = arith.constant 4 : i32
  %a = ptx.lane_constant [0, 16, 32, 48] : i32
  %b = arith.addi %a, %c4 : i32
  %y = ptx.load weak shared[%b] : i32, f32
  %x = ptx.load weak shared[%a] : i32, i32
  return
}

// CHECK-LABEL: @past_another_space
// CHECK:      ptx.store weak local
// CHECK:      ptx.store weak shared[%{{.*}}], %{{.*}}, %c4_i32 : i32, i32, i32
// CHECK-NOT:  ptx.store
func.func @past_another_space() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c4 = arith.constant 4 : i32
  %a = ptx.lane_constant [0, 16, 32, 48] : i32
  %b = arith.addi %a, %c4 : i32
  ptx.store weak shared[%b], %c4 : i32, i32
  ptx.store weak local[%a], %a : i32, i32
  ptx.store weak shared[%a], %b : i32, i32
  return
}

// CHECK-LABEL: @over_an_unused_field
// CHECK:     %{{.*}}:3 = ptx.load
// CHECK-NOT: ptx.load
func.func @over_an_unused_field() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c4 = arith.constant 4 : i32
  %a = ptx.lane_constant [0, 16, 32, 48] : i32
  %b = arith.addi %a, %c4 : i32
  %c = arith.addi %b, %c4 : i32
  %x = ptx.load weak shared[%a] : i32, i32
  %z = ptx.load weak shared[%c] : i32, i32
  return
}
