// RUN: ptx-opt %s --ptx-expand-textures | FileCheck %s

// A load may trap though nothing uses it.
// CHECK-LABEL: @trap
// CHECK: ptx.trap misaligned if
// CHECK: ptx.trap outside_surface if
func.func @trap(%s: i64, %x: i32) {
  %0 = ptx.surface_load "1d" trap %s[%x] : i32
  return
}

// A byte cannot be misaligned.
// CHECK-LABEL: @clamp
// CHECK-NOT: ptx.trap
// CHECK: arith.maxsi %arg1
// CHECK-NOT: ptx.trap
// CHECK: ptx.store weak global[%{{.*}}], %arg2 if
func.func @clamp(%s: i64, %x: i32, %v: i8) {
  ptx.surface_store "1d" clamp %s[%x], %v : i8
  return
}

// CHECK-LABEL: @zero
// CHECK-NOT: outside_surface
// CHECK: %[[READ:.*]] = ptx.load relaxed global[%{{.*}}] if %[[INSIDE:[0-9]+]]
// CHECK-NEXT: arith.select %[[INSIDE]], %[[READ]], %c0_i16
func.func @zero(%s: i64, %x: i32) -> i16 {
  %0 = ptx.surface_load "1d" zero %s[%x] volatile : i16
  return %0 : i16
}

// CHECK-LABEL: @the_format_has_the_sign
// CHECK: ptx.atomic relaxed global[%{{.*}}] mins %arg2 if
// CHECK: ptx.atomic relaxed global[%{{.*}}] minu %arg2 if
func.func @the_format_has_the_sign(%s: i64, %x: i32, %v: i32) {
  ptx.surface_reduce "1d" zero %s[%x] formatted, minu %v : i32
  return
}
