// RUN: ptx-opt %s --ptx-inline=budget=2000 | FileCheck %s

func.func private @sample(%t: i64, %x: f32) -> i32 {
  %0:4 = ptx.texture_sample "1d" %t[%x]
  return %0#0 : i32
}

// The budget has room for one copy.
// CHECK-LABEL: func.func @caller
// CHECK: call @sample
// CHECK: ptx.texture_sample
func.func @caller(%t: i64, %x: f32) -> (i32, i32) {
  %0 = call @sample(%t, %x) : (i64, f32) -> i32
  %1 = call @sample(%t, %x) : (i64, f32) -> i32
  return %0, %1 : i32, i32
}
