// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v3 --ptx-specialize='block=256 jam=false' \
// RUN:   | FileCheck %s

// CHECK: @exchange_without_barrier{{.*}} ptx.gang = #ptx.gang<width = 32, chunk = 8>
func.func @exchange_without_barrier() attributes {ptx.kernel} {
  %c1 = arith.constant 1 : i32
  %tid = ptx.sreg tid_x
  %neighbour = arith.xori %tid, %c1 : i32
  %mine = arith.trunci %tid : i32 to i8
  ptx.store weak shared[%tid], %mine : i32, i8
  %theirs = ptx.load weak shared[%neighbour] : i32, i8
  ptx.store weak shared[%tid], %theirs : i32, i8
  return
}

// CHECK: @exchange_at_barriers{{.*}} ptx.gang = #ptx.gang<width = 8, chunk = 8>
func.func @exchange_at_barriers() attributes {ptx.kernel} {
  %c1 = arith.constant 1 : i32
  %tid = ptx.sreg tid_x
  %neighbour = arith.xori %tid, %c1 : i32
  %mine = arith.trunci %tid : i32 to i8
  ptx.store weak shared[%tid], %mine : i32, i8
  ptx.barrier %c1
  %theirs = ptx.load weak shared[%neighbour] : i32, i8
  ptx.barrier %c1
  ptx.store weak shared[%tid], %theirs : i32, i8
  return
}
