// REQUIRES: x86_64
// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v3 --ptx-drop-flushes --ptx-simplify | FileCheck %s
// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v2 --ptx-drop-flushes \
// RUN:   | FileCheck %s --check-prefix=NO-FMA --implicit-check-not=zeroes_subnormals
// NO-FMA: ptx.flush

// CHECK-LABEL: @all_flush{{.*}} ptx.zeroes_subnormals
// CHECK-NOT:  ptx.flush
// CHECK:      arith.addf
// CHECK-NEXT: ptx.flush
// CHECK-NEXT: ptx.store
func.func @all_flush() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %at = ptx.lane_constant [0, 8, 16, 24] : i32
  %loaded = ptx.load weak shared[%at] : i32, f32
  %x = ptx.flush %loaded : f32
  %0 = math.fma %x, %x, %x : f32
  %y = ptx.flush %0 : f32
  %1 = arith.addf %y, %x : f32
  %z = ptx.flush %1 : f32
  ptx.store weak shared[%at], %z : i32, f32
  return
}

// A product by what turns out to be 1 would hand its operand on.
// CHECK-LABEL: @result_is_not_flushed{{.*}} ptx.zeroes_subnormals
// CHECK: %[[X:.*]] = ptx.flush
// CHECK: arith.mulf %[[X]], 
func.func @result_is_not_flushed() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %at = ptx.lane_constant [0, 8, 16, 24] : i32
  %loaded = ptx.load weak shared[%at] : i32, f32
  %x = ptx.flush %loaded : f32
  %0 = math.fma %x, %x, %x : f32
  %y = ptx.flush %0 : f32
  %1 = arith.addf %y, %x : f32
  %z = ptx.flush %1 : f32
  ptx.store weak shared[%at], %z : i32, f32
  %2 = arith.mulf %x, %z : f32
  ptx.store weak local[%at], %2 : i32, f32
  return
}

// CHECK-LABEL: @one_sum_keeps_subnormals
// CHECK-NOT: zeroes_subnormals
// CHECK: math.fma %[[X:[0-9]+]], %[[X]]
func.func @one_sum_keeps_subnormals() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %at = ptx.lane_constant [0, 8, 16, 24] : i32
  %loaded = ptx.load weak shared[%at] : i32, f32
  %x = ptx.flush %loaded : f32
  %0 = math.fma %x, %x, %x : f32
  %y = ptx.flush %0 : f32
  %1 = arith.addf %y, %x : f32
  %z = ptx.flush %1 : f32
  ptx.store weak shared[%at], %z : i32, f32
  %2 = arith.addf %loaded, %z : f32
  ptx.store weak local[%at], %2 : i32, f32
  return
}

// CHECK-LABEL: @doubles
// CHECK-NOT: zeroes_subnormals
// CHECK: math.fma %[[X:[0-9]+]], %[[X]]
func.func @doubles() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %at = ptx.lane_constant [0, 8, 16, 24] : i32
  %loaded = ptx.load weak shared[%at] : i32, f32
  %x = ptx.flush %loaded : f32
  %0 = math.fma %x, %x, %x : f32
  %y = ptx.flush %0 : f32
  %1 = arith.addf %y, %x : f32
  %z = ptx.flush %1 : f32
  ptx.store weak shared[%at], %z : i32, f32
  %wide = ptx.load weak local[%at] : i32, f64
  %2 = arith.mulf %wide, %wide : f64
  ptx.store weak local[%at], %2 : i32, f64
  return
}

// CHECK-LABEL: @atomic_sum
// CHECK-NOT: zeroes_subnormals
// CHECK: math.fma %[[X:[0-9]+]], %[[X]]
func.func @atomic_sum() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %at = ptx.lane_constant [0, 8, 16, 24] : i32
  %loaded = ptx.load weak shared[%at] : i32, f32
  %x = ptx.flush %loaded : f32
  %0 = math.fma %x, %x, %x : f32
  %y = ptx.flush %0 : f32
  %1 = arith.addf %y, %x : f32
  %z = ptx.flush %1 : f32
  ptx.store weak shared[%at], %z : i32, f32
  %2 = ptx.atomic relaxed shared[%at] addf %at : i32, i32
  return
}
