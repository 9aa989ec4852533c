// RUN: ptx-opt %s | ptx-opt | FileCheck %s

// CHECK-LABEL: @textures
func.func @textures(%t: i64, %s: i64, %i: i32, %x: f32) {
  // CHECK-NEXT: ptx.texture_fetch a1d %arg0[%arg2] layer %arg2 offsets(%arg2) level %arg2
  %0:4 = ptx.texture_fetch a1d %t[%i] layer %i offsets(%i) level %i
  // CHECK-NEXT: ptx.texture_sample cube %arg0[%arg3, %arg3, %arg3] with %arg1 level %arg3
  %1:4 = ptx.texture_sample cube %t[%x, %x, %x] with %s level %x
  // CHECK-NEXT: ptx.texture_sample "1d" %arg0[%arg3] dx(%arg3) dy(%arg3)
  %2:4 = ptx.texture_sample "1d" %t[%x] dx(%x) dy(%x)
  // CHECK-NEXT: ptx.texture_gather "2d" %arg0[%arg3, %arg3] channel b
  %3:4 = ptx.texture_gather "2d" %t[%x, %x] channel b
  // CHECK-NEXT: ptx.texture_query height %arg0 level %arg2
  %4 = ptx.texture_query height %t level %i
  // CHECK-NEXT: ptx.is_handle samplerref %arg1
  %5 = ptx.is_handle samplerref %s
  return
}

// CHECK-LABEL: @surfaces
func.func @surfaces(%s: i64, %i: i32) {
  // CHECK-NEXT: ptx.surface_load a1d zero %arg0[%arg1] layer %arg1 volatile : i8, i8
  %0:2 = ptx.surface_load a1d zero %s[%i] layer %i volatile : i8, i8
  // CHECK-NEXT: ptx.surface_store "2d" trap %arg0[%arg1, %arg1] formatted, %arg1 : i32
  ptx.surface_store "2d" trap %s[%i, %i] formatted, %i : i32
  // CHECK-NEXT: ptx.surface_reduce "1d" clamp %arg0[%arg1], mins %arg0 : i64
  ptx.surface_reduce "1d" clamp %s[%i], mins %s : i64
  return
}
