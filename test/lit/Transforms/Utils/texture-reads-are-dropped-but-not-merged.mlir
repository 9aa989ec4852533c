// RUN: ptx-opt %s --ptx-simplify | FileCheck %s

// CHECK-LABEL: @reads
// CHECK-NEXT: ptx.texture_sample
// CHECK-NEXT: ptx.texture_sample
// CHECK-NEXT: ptx.surface_load
// CHECK-NEXT: return
func.func @reads(%t: i64, %i: i32, %x: f32) -> (i32, i32) {
  %first:4 = ptx.texture_sample "1d" %t[%x]
  %again:4 = ptx.texture_sample "1d" %t[%x]
  %unused:4 = ptx.texture_fetch "1d" %t[%i]
  %mayTrap = ptx.surface_load "1d" trap %t[%i] : i32
  return %first#0, %again#1 : i32, i32
}
