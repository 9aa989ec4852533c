// RUN: ptx-opt %s --ptx-expand-textures | FileCheck %s

// Each channel that is read is first tested against the number that there are.
// CHECK-LABEL: @third
// CHECK-NOT: arith.divf
// CHECK: arith.cmpi ugt, %{{.*}}, %c2_i32
// CHECK: arith.divf
// CHECK-NOT: arith.divf
// CHECK: return
func.func @third(%t: i64, %i: i32) -> i32 {
  %0:4 = ptx.texture_fetch "1d" %t[%i]
  return %0#2 : i32
}

// CHECK-LABEL: @two
// CHECK-COUNT-2: arith.divf
// CHECK-NOT: arith.divf
// CHECK: return
func.func @two(%t: i64, %i: i32) -> (i32, i32) {
  %0:4 = ptx.texture_fetch "1d" %t[%i]
  return %0#1, %0#3 : i32, i32
}
