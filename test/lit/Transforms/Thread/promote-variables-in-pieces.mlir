// RUN: ptx-opt %s --ptx-promote-variables | FileCheck %s

// CHECK-LABEL: @written_whole_and_read_in_part
// CHECK-SAME: (%[[WHOLE:.*]]: i64)
// CHECK-NOT: ptx.
// CHECK: %[[HIGH:.*]] = arith.shrui %[[WHOLE]]
// CHECK: %[[PART:.*]] = arith.trunci %[[HIGH]]
// CHECK: return %[[PART]]
func.func @written_whole_and_read_in_part(%whole: i64) -> i32 {
  %c4 = arith.constant 4 : i64
  %variable = ptx.variable 8 align 8
  ptx.store weak local[%variable], %whole : i32, i64
  %generic = ptx.to_generic local %variable
  %high = arith.addi %generic, %c4 : i64
  %part = ptx.load weak generic[%high] : i64, i32
  return %part : i32
}

// CHECK-LABEL: @indexed_stays_in_memory
// CHECK: ptx.variable
// CHECK: ptx.load
func.func @indexed_stays_in_memory(%index: i32) -> i32 {
  %variable = ptx.variable 8 align 4
  %element = arith.addi %variable, %index : i32
  %value = ptx.load weak local[%element] : i32, i32
  return %value : i32
}

// CHECK-LABEL: @three_bytes_are_two_pieces
// CHECK-NOT: i24
// CHECK: return
func.func @three_bytes_are_two_pieces(%word: i32, %byte: i8, %guard: i1) -> i32 {
  %variable = ptx.variable 4 align 4
  ptx.store weak local[%variable], %word if %guard : i32, i32
  ptx.store weak local[%variable], %byte : i32, i8
  %value = ptx.load weak local[%variable] : i32, i32
  return %value : i32
}
