// A loop is interleaved only if its test is understood, and then gets a barrier.

// DEFINE: %{interleave} = %s | ptx-opt --ptx-specialize='block=64 width=16' --ptx-interleave-loops
// RUN: sed 's/TEST/arith.cmpi slt, %%next, %%n : i32/' %{interleave} | FileCheck %s
// RUN: sed 's/TEST/arith.cmpi sgt, %%n, %%next : i32/' %{interleave} | FileCheck %s
// RUN: sed 's/TEST/arith.xori %%ends, %%true : i1/' %{interleave} | FileCheck %s
// CHECK: ptx.barrier

// It goes on while the counter is above the limit; the limit is not fixed; the
// counter is compared with an offset.
// RUN: sed 's/TEST/arith.cmpi slt, %%n, %%next : i32/' %{interleave} | FileCheck %s --check-prefix=LEFT
// RUN: sed 's/TEST/arith.cmpi sgt, %%i, %%next : i32/' %{interleave} | FileCheck %s --check-prefix=LEFT
// RUN: sed 's/TEST/arith.cmpi slt, %%beyond, %%n : i32/' %{interleave} | FileCheck %s --check-prefix=LEFT
// LEFT: ptx.store
// LEFT-NOT: ptx.{{barrier|store}}

func.func @grid_stride() attributes {ptx.kernel} {
  %true = arith.constant true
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
  %next = arith.addi %step, %i : i32
  %beyond = arith.addi %next, %c64 : i32
  %ends = arith.cmpi sle, %n, %next : i32
  %more = TEST
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}
