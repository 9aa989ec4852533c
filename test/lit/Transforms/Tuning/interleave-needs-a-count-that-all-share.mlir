// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v4 --ptx-specialize='block=64 width=16' \
// RUN:   --ptx-interleave-loops \
// RUN:   | FileCheck %s

// The others differ from this one, which is interleaved, in one thing each.
// CHECK-LABEL: @counted
// CHECK: ptx.barrier
func.func @counted() attributes {ptx.kernel} {
  %c0 = arith.constant 0 : i32
  %c64 = arith.constant 64 : i32
  %n = ptx.load weak param[%c0] : i32, i32
  %tid = ptx.sreg tid_x
  %blocks = ptx.sreg nctaid_x
  %step = arith.muli %blocks, %c64 : i32
  cf.br ^loop(%tid : i32)
^loop(%i: i32):
  %address = arith.extsi %i : i32 to i64
  ptx.store weak global[%address], %i : i64, i32
  %next = arith.addi %i, %step : i32
  %more = arith.cmpi slt, %next, %n : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}

// A thread that left early would not come to the barrier.
// CHECK-LABEL: @ends_on_data
// CHECK-NOT: ptx.barrier
func.func @ends_on_data() attributes {ptx.kernel} {
  %c0 = arith.constant 0 : i32
  %c64 = arith.constant 64 : i32
  %n = ptx.load weak param[%c0] : i32, i32
  %tid = ptx.sreg tid_x
  %blocks = ptx.sreg nctaid_x
  %step = arith.muli %blocks, %c64 : i32
  cf.br ^loop(%tid : i32)
^loop(%i: i32):
  %address = arith.extsi %i : i32 to i64
  %value = ptx.load weak global[%address] : i64, i32
  %found = arith.cmpi eq, %value, %c0 : i32
  cf.cond_br %found, ^done, ^rest
^rest:
  %next = arith.addi %i, %step : i32
  %more = arith.cmpi slt, %next, %n : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}

// Nor would one that never enters.
// CHECK-LABEL: @entered_on_data
// CHECK-NOT: ptx.barrier
func.func @entered_on_data() attributes {ptx.kernel} {
  %c0 = arith.constant 0 : i32
  %c64 = arith.constant 64 : i32
  %n = ptx.load weak param[%c0] : i32, i32
  %tid = ptx.sreg tid_x
  %blocks = ptx.sreg nctaid_x
  %step = arith.muli %blocks, %c64 : i32
  %flag = ptx.load weak shared[%tid] : i32, i32
  %enters = arith.cmpi ne, %flag, %c0 : i32
  cf.cond_br %enters, ^loop(%tid : i32), ^done
^loop(%i: i32):
  %address = arith.extsi %i : i32 to i64
  ptx.store weak global[%address], %i : i64, i32
  %next = arith.addi %i, %step : i32
  %more = arith.cmpi slt, %next, %n : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}

// Nothing bounds the start, so nothing bounds the count.
// CHECK-LABEL: @starts_on_data
// CHECK-NOT: ptx.barrier
func.func @starts_on_data() attributes {ptx.kernel} {
  %c0 = arith.constant 0 : i32
  %c64 = arith.constant 64 : i32
  %n = ptx.load weak param[%c0] : i32, i32
  %tid = ptx.sreg tid_x
  %blocks = ptx.sreg nctaid_x
  %step = arith.muli %blocks, %c64 : i32
  %start = ptx.load weak shared[%tid] : i32, i32
  cf.br ^loop(%start : i32)
^loop(%i: i32):
  %address = arith.extsi %i : i32 to i64
  ptx.store weak global[%address], %i : i64, i32
  %next = arith.addi %i, %step : i32
  %more = arith.cmpi slt, %next, %n : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}

// These iterations are close in memory as they are.
// CHECK-LABEL: @short_stride
// CHECK-NOT: ptx.barrier
func.func @short_stride() attributes {ptx.kernel} {
  %c0 = arith.constant 0 : i32
  %c64 = arith.constant 64 : i32
  %n = ptx.load weak param[%c0] : i32, i32
  %tid = ptx.sreg tid_x
  %blocks = ptx.sreg nctaid_x
  %step = arith.muli %blocks, %c64 : i32
  cf.br ^loop(%tid : i32)
^loop(%i: i32):
  %address = arith.extsi %i : i32 to i64
  ptx.store weak global[%address], %i : i64, i32
  %next = arith.addi %i, %c64 : i32
  %more = arith.cmpi slt, %next, %n : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}
