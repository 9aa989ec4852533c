// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v4 --ptx-specialize='block=64 width=16' \
// RUN:   --ptx-interleave-loops \
// RUN:   | FileCheck %s
// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v4 --ptx-specialize='block=64 width=16' \
// RUN:   --ptx-prefetch \
// RUN:   | FileCheck %s --check-prefix=PREFETCH

// The copy counts down, and has no test of the index; the loop itself ends the job.
// CHECK:     arith.divui
// CHECK:     arith.cmpi ne, %{{.*}}, %c0_i64
// CHECK-DAG: ptx.barrier
// CHECK-DAG: ptx.store weak global
// CHECK-DAG: ptx.store weak global
// CHECK-NOT: ptx.barrier

// PREFETCH:      ptx.prefetch
// PREFETCH-NEXT: ptx.store
func.func @grid_stride() attributes {ptx.kernel} {
  %c0 = arith.constant 0 : i32
  %c64 = arith.constant 64 : i32
  %four = arith.constant 4 : i64
  %n = ptx.load weak param[%c0] : i32, i32
  %tid = ptx.sreg tid_x
  %block = ptx.sreg ctaid_x
  %blocks = ptx.sreg nctaid_x
  %step = arith.muli %blocks, %c64 : i32
  %first = arith.muli %block, %c64 : i32
  %start = arith.addi %first, %tid : i32
  %enters = arith.cmpi slt, %start, %n : i32
  cf.cond_br %enters, ^loop(%start : i32), ^done
^loop(%i: i32):
  %wide = arith.extsi %i : i32 to i64
  %address = arith.muli %wide, %four : i64
  ptx.store weak global[%address], %i : i64, i32
  %next = arith.addi %i, %step : i32
  %more = arith.cmpi slt, %next, %n : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}
