// RUN: ptx-opt %s --ptx-simplify | FileCheck %s

// CHECK-LABEL: @blend_under_the_same_guard
// CHECK-SAME: %{{.*}}: i1, %[[NEW:.*]]: i64, %{{.*}}: i64
// CHECK-NEXT: ptx.load weak global[%[[NEW]]]
func.func @blend_under_the_same_guard(%p: i1, %new: i64, %old: i64) -> f32 {
  %address = ptx.blend %p, %new, %old : i64
  %value = ptx.load weak global[%address] if %p : i64, f32
  return %value : f32
}

// A variable distance may lead into another space.
// CHECK-LABEL: @generic_addresses
// CHECK: ptx.load weak shared
// CHECK: ptx.load weak generic
func.func @generic_addresses(%offset: i32, %distance: i64) -> (f32, f32) {
  %c8 = arith.constant 8 : i64
  %generic = ptx.to_generic shared %offset
  %near = arith.addi %generic, %c8 : i64
  %a = ptx.load weak generic[%near] : i64, f32
  %far = arith.addi %generic, %distance : i64
  %b = ptx.load weak generic[%far] : i64, f32
  return %a, %b : f32, f32
}

// A lane that passes the load's guard may have kept the old address.
// CHECK-LABEL: @blend_under_another_guard
// CHECK: %[[ADDRESS:.*]] = ptx.blend
// CHECK: ptx.load weak global[%[[ADDRESS]]]
func.func @blend_under_another_guard(%p: i1, %q: i1, %new: i64, %old: i64) -> f32 {
  %address = ptx.blend %p, %new, %old : i64
  %value = ptx.load weak global[%address] if %q : i64, f32
  return %value : f32
}

// CHECK-LABEL: @either_space
// CHECK: ptx.load weak generic
func.func @either_space(%p: i1, %offset: i32, %other: i64) -> f32 {
  %shared = ptx.to_generic shared %offset
  %address = arith.select %p, %shared, %other : i64
  %value = ptx.load weak generic[%address] : i64, f32
  return %value : f32
}
