// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v4 --ptx-specialize='block=4 width=4' \
// RUN:   --ptx-scalarize-lanes --ptx-split-barriers --ptx-divergence-to-mask --ptx-vectorize \
// RUN:   | FileCheck %s

// if (tid == 3) shared[tid * n] = 3
// CHECK-NOT: scatter
// CHECK:     llvm.store %c3_i32{{.*}} : i32, !llvm.ptr
// CHECK-NOT: scatter
func.func @last_lane() attributes {ptx.kernel} {
  %c3 = arith.constant 3 : i32
  %n = ptx.sreg nctaid_x
  %tid = ptx.sreg tid_x
  %address = arith.muli %tid, %n : i32
  %last = arith.cmpi eq, %tid, %c3 : i32
  cf.cond_br %last, ^store, ^done
^store:
  ptx.store weak shared[%address], %tid : i32, i32
  cf.br ^done
^done:
  return
}
