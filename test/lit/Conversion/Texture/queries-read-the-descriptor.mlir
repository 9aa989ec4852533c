// RUN: ptx-opt %s --ptx-expand-textures | FileCheck %s

// CHECK-LABEL: @field
// CHECK: %[[AT:.*]] = arith.addi %arg0
// CHECK-NEXT: %[[FIELD:.*]] = ptx.load weak global[%[[AT]]] {{.*}}ptx.incoherent
// CHECK-NEXT: return %[[FIELD]]
func.func @field(%t: i64) -> i32 {
  %0 = ptx.texture_query filter_mode %t
  return %0 : i32
}

// CHECK-LABEL: @null_is_not_read
// CHECK: %[[GIVEN:.*]] = arith.cmpi ne, %arg0
// CHECK: ptx.load weak global[%arg0] if %[[GIVEN]]
func.func @null_is_not_read(%t: i64) -> i1 {
  %0 = ptx.is_handle texref %t
  return %0 : i1
}
