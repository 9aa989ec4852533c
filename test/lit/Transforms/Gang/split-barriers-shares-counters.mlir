// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v4 --ptx-specialize='block=64 width=16' \
// RUN:   --ptx-split-barriers \
// RUN:   | FileCheck %s --implicit-check-not='frame[%{{[0-9]+}}]'

// The index follows from the block's count, so no gang keeps anything.
// CHECK: ptx.store weak frame[%c{{.*}}], %{{.*}} : i32, i64
func.func @tiles() attributes {ptx.kernel} {
  %c0 = arith.constant 0 : i32
  %c64 = arith.constant 64 : i32
  %n = ptx.sreg nctaid_x
  %tid = ptx.sreg tid_x
  cf.br ^loop(%tid, %c0 : i32, i32)
^loop(%i: i32, %t: i32):
  ptx.store weak shared[%tid], %i : i32, i32
  ptx.barrier %c0
  %next = arith.addi %i, %c64 : i32
  %nextT = arith.addi %t, %c64 : i32
  %more = arith.cmpi slt, %nextT, %n : i32
  cf.cond_br %more, ^loop(%next, %nextT : i32, i32), ^done
^done:
  return
}
