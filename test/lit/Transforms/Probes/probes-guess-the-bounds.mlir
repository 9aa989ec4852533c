// RUN: ptx-opt %s --ptx-insert-probes='bounds param-bytes=16' | FileCheck %s

// The second parameter's range is entry 3 of the table that starts at 16.
// CHECK-LABEL: @through_a_loop
// CHECK: ^bb1(%[[ADDRESS:.*]]: i64):
// CHECK: %[[START:.*]] = ptx.load weak param[%c64_i32]
// CHECK: %[[BYTES:.*]] = ptx.load weak param[%c72_i32]
// CHECK: ptx.host_call "probe"(%{{.*}}, %[[ADDRESS]], %[[START]], %[[BYTES]])
// CHECK-NEXT: ptx.store
func.func @through_a_loop() {
  %second = arith.constant 8 : i32
  %step = arith.constant 4 : i64
  %base = ptx.load weak param[%second] : i32, i64
  cf.br ^loop(%base : i64)
^loop(%address: i64):
  ptx.store weak global[%address], %second : i64, i32
  %next = arith.addi %address, %step : i64
  cf.br ^loop(%next : i64)
}

// An access that may go to either variable is not held to one of them.
// CHECK-LABEL: @either_variable
// CHECK: ptx.host_call "probe"(%{{.*}}, %c0_i64{{.*}}, %c0_i64{{.*}})
func.func @either_variable(%which: i1) {
  %first = ptx.variable 4 align 4
  %second = ptx.variable 8 align 4
  %address = arith.select %which, %first, %second : i32
  ptx.store weak local[%address], %address : i32, i32
  return
}
