// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v4 --ptx-specialize='block=64 width=16' \
// RUN:   --ptx-prefetch \
// RUN:   | FileCheck %s --implicit-check-not=ptx.prefetch

// Only the table of indices is read in an order that is known.
// CHECK:      ptx.prefetch
// CHECK-NEXT: %[[INDEX:.*]] = ptx.load weak global
// CHECK:      ptx.load weak global[%[[INDEX]]]
// CHECK:      ptx.store weak shared
func.func @indirect() attributes {ptx.kernel} {
  %c8 = arith.constant 8 : i32
  %c64 = arith.constant 64 : i32
  %tid = ptx.sreg tid_x
  %block = ptx.sreg ctaid_x
  %first = arith.muli %block, %c64 : i32
  %i = arith.addi %first, %tid : i32
  %offset = arith.muli %i, %c8 : i32
  %address = arith.extui %offset : i32 to i64
  %pointer = ptx.load weak global[%address] : i64, i64
  %value = ptx.load weak global[%pointer] : i64, i64
  ptx.store weak shared[%offset], %value : i32, i64
  return
}
