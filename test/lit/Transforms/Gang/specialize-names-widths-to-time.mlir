// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v3 --ptx-specialize='block=128 width=32 alternatives' | FileCheck %s
// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v3 --ptx-specialize='block=128 width=8 alternatives' \
// RUN:   | FileCheck %s --check-prefix=VECTOR
// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v3 --ptx-specialize='block=128 width=1 alternatives' \
// RUN:   | FileCheck %s --check-prefix=SCALAR

// CHECK: @search{{.*}}#ptx.alternatives<widths = [16, 64], divisible = true>
// VECTOR: @search{{.*}}#ptx.alternatives<widths = [16, 1], divisible = true>
// SCALAR: @search{{.*}}#ptx.alternatives<widths = [8], divisible = true>
func.func @search() attributes {ptx.kernel} {
  %zero = arith.constant 0 : i64
  %eight = arith.constant 8 : i64
  %first = ptx.window global
  cf.br ^loop(%first : i64)
^loop(%node: i64):
  %link = arith.addi %node, %eight : i64
  %next = ptx.load weak global[%link] : i64, i64
  %more = arith.cmpi ne, %next, %zero : i64
  cf.cond_br %more, ^loop(%next : i64), ^end
^end:
  ptx.store weak global[%first], %node : i64, i64
  return
}

// CHECK: @counts_on_lockstep{{.*}}#ptx.alternatives<widths = [64], divisible = false>
func.func @counts_on_lockstep() attributes {ptx.kernel} {
  %c0 = arith.constant 0 : i32
  %thread = ptx.threadid
  %old = ptx.load weak shared[%c0] : i32, i32
  ptx.store weak shared[%thread], %old : i32, i32
  return
}

// CHECK: @sees_its_warp{{.*}}#ptx.alternatives<widths = [], divisible = true>
func.func @sees_its_warp() attributes {ptx.kernel} {
  %out = ptx.window global
  %lanes = ptx.activemask
  ptx.store weak global[%out], %lanes : i64, i32
  return
}

// A slice of its grid might wait for a later one.
// CHECK: @polls
// CHECK-NOT: ptx.alternatives
func.func @polls() attributes {ptx.kernel} {
  %zero = arith.constant 0 : i32
  %flag = ptx.window global
  cf.br ^loop
^loop:
  %seen = ptx.load relaxed global[%flag] : i64, i32
  %waits = arith.cmpi eq, %seen, %zero : i32
  cf.cond_br %waits, ^loop, ^end
^end:
  return
}
