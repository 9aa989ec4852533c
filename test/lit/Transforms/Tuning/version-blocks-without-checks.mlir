// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v4 --ptx-specialize='block=64 width=16' \
// RUN:   --ptx-version-blocks --ptx-split-barriers --ptx-divergence-to-mask \
// RUN:   | FileCheck %s

// for (k = 0; k < 8; ++k) if (i + k < n) shared[tid] = ...
// CHECK:     cf.cond_br %{{.*}} weights([2000, 1])
// CHECK-DAG: ptx.store weak shared[%{{[0-9]+}}], %{{[0-9]+}} : i32, i32
// CHECK-DAG: ptx.store weak shared[%{{[0-9]+}}], %{{[0-9]+}} if
func.func @check_in_loop() attributes {ptx.kernel} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c8 = arith.constant 8 : i32
  %c64 = arith.constant 64 : i32
  %n = ptx.load weak param[%c0] : i32, i32
  %tid = ptx.sreg tid_x
  %block = ptx.sreg ctaid_x
  %first = arith.muli %block, %c64 : i32
  %i = arith.addi %first, %tid : i32
  cf.br ^loop(%c0 : i32)
^loop(%k: i32):
  %index = arith.addi %i, %k : i32
  %inside = arith.cmpi slt, %index, %n : i32
  cf.cond_br %inside, ^store, ^next
^store:
  ptx.store weak shared[%tid], %index : i32, i32
  cf.br ^next
^next:
  %next = arith.addi %k, %c1 : i32
  %more = arith.cmpi slt, %next, %c8 : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}
