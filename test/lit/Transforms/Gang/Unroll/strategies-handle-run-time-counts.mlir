// RUN: ptx-opt %s --ptx-unroll=unroll=3 | FileCheck %s --check-prefix=REMAINDER
// RUN: ptx-opt %s --ptx-unroll='unroll=3 strategy=guarded' | FileCheck %s --check-prefix=GUARDED

// RUN: not ptx-opt %s --ptx-unroll=unroll=0 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: expected 'auto', 'off', 'full' or a positive factor

// Only the last of the copies has a test, and the rolled loop follows.
// REMAINDER: cf.cond_br
// REMAINDER: ptx.store
// REMAINDER-NOT: cf.
// REMAINDER: ptx.store
// REMAINDER-NOT: cf.
// REMAINDER: ptx.store
// REMAINDER: cf.cond_br

// One test in front chooses the copies, each of which can leave.
// GUARDED: cf.cond_br
// GUARDED: ptx.store
// GUARDED: cf.cond_br
// GUARDED: ptx.store
// GUARDED: cf.cond_br
// GUARDED: ptx.store
// GUARDED: cf.cond_br
// GUARDED: ptx.store
// GUARDED: cf.cond_br
// GUARDED-NOT: ptx.store
func.func @counted() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %zero = arith.constant 0 : i32
  %four = arith.constant 4 : i32
  %n = ptx.sreg nctaid_x
  cf.br ^loop(%zero : i32)
^loop(%i: i32):
  ptx.store weak shared[%i], %n : i32, i32
  %next = arith.addi %i, %four : i32
  %more = arith.cmpi slt, %next, %n : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}
