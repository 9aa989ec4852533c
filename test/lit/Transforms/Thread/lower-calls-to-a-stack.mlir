// RUN: ptx-opt %s --ptx-lower-calls=stack-bytes=256 | FileCheck %s

// %x is needed after the call, which runs the same code, so it is in the frame.
func.func private @sum(%x: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %done = arith.cmpi eq, %x, %c0 : i32
  cf.cond_br %done, ^base, ^step
^base:
  return %c0 : i32
^step:
  %c1 = arith.constant 1 : i32
  %less = arith.subi %x, %c1 : i32
  %rest = call @sum(%less) : (i32) -> i32
  %total = arith.addi %rest, %x : i32
  return %total : i32
}

// CHECK-NOT: @sum
// CHECK: func.func @kernel{{.*}}ptx.local_bytes = 256
// CHECK: ptx.trap stack_overflow if
// CHECK: %[[X:.*]] = ptx.load weak local{{.*}}
// CHECK: cf.switch
// CHECK-NOT: call
func.func @kernel() attributes {ptx.kernel} {
  %x = ptx.laneid
  %y = call @sum(%x) : (i32) -> i32
  ptx.store weak shared[%x], %y : i32, i32
  return
}
