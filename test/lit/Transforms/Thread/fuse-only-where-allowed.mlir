// RUN: ptx-opt %s --ptx-fuse-multiply-add | FileCheck %s --implicit-check-not=contract

// CHECK-LABEL: @difference
// CHECK-SAME: (%[[A:.*]]: f32, %[[B:.*]]: f32, %[[C:.*]]: f32)
// CHECK: %[[MINUS:.*]] = arith.negf %[[A]]
// CHECK: math.fma %[[MINUS]], %[[B]], %[[C]]
func.func @difference(%a: f32, %b: f32, %c: f32) -> f32 {
  %product = arith.mulf %a, %b fastmath<contract> : f32
  %result = arith.subf %c, %product fastmath<contract> : f32
  return %result : f32
}

// CHECK-LABEL: @rounded_product
// CHECK-NOT: math.fma
func.func @rounded_product(%a: f32, %b: f32) -> f32 {
  %product = arith.mulf %a, %b : f32
  %result = arith.addf %product, %a fastmath<contract> : f32
  return %result : f32
}

// CHECK-LABEL: @product_needed_anyway
// CHECK-NOT: math.fma
func.func @product_needed_anyway(%a: f32, %b: f32) -> (f32, f32) {
  %product = arith.mulf %a, %b fastmath<contract> : f32
  %result = arith.addf %product, %a fastmath<contract> : f32
  return %result, %product : f32, f32
}
