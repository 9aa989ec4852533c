// RUN: ptx-opt %s --ptx-fuse-multiply-add | FileCheck %s --implicit-check-not="fma "

// CHECK-LABEL: @flushing_and_negated
// CHECK: arith.negf
// CHECK: %[[FACTOR:.*]] = arith.negf %arg0
// CHECK: ptx.exact fma rn ftz contract %[[FACTOR]], %arg1, %arg2
func.func @flushing_and_negated(%a: f32, %b: f32, %c: f32) -> f32 {
  %product = ptx.exact mul rn ftz contract %a, %b : f32
  %negative = arith.negf %product : f32
  %sum = ptx.exact add rn ftz contract %c, %negative : f32
  return %sum : f32
}

// CHECK-LABEL: @one_use_comes_first
// CHECK: ptx.half fma f16 contract %arg1, %arg2
func.func @one_use_comes_first(%a: i16, %b: i16, %c: i16) -> (i16, i16) {
  %shared = ptx.half mul f16 contract %a, %b : i16
  %single = ptx.half mul f16 contract %b, %c : i16
  %first = ptx.half add f16 contract %shared, %single : i16
  %second = ptx.half add f16 contract %shared, %c : i16
  return %first, %second : i16, i16
}

// CHECK-LABEL: @only_one_flushes
func.func @only_one_flushes(%a: f32, %b: f32) -> f32 {
  %product = ptx.exact mul rn contract %a, %b : f32
  %sum = ptx.exact add rn ftz contract %product, %b : f32
  return %sum : f32
}

// CHECK-LABEL: @formats_differ
func.func @formats_differ(%a: i16, %b: i16) -> i16 {
  %product = ptx.half mul f16 contract %a, %b : i16
  %sum = ptx.half add bf16 contract %product, %b : i16
  return %sum : i16
}

// CHECK-LABEL: @sum_is_rounded
func.func @sum_is_rounded(%a: f64, %b: f64) -> f64 {
  %product = ptx.exact mul rn contract %a, %b : f64
  %sum = ptx.exact add rn %product, %b : f64
  return %sum : f64
}

// CHECK-LABEL: @in_another_block
func.func @in_another_block(%a: f32, %b: f32, %p: i1) -> f32 {
  %product = ptx.exact mul rn contract %a, %b : f32
  cf.cond_br %p, ^add, ^skip
^add:
  %sum = ptx.exact add rn contract %product, %b : f32
  return %sum : f32
^skip:
  return %a : f32
}
