// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v4 --ptx-specialize='block=32' \
// RUN:   --ptx-split-barriers --ptx-divergence-to-mask --ptx-vectorize \
// RUN:   | FileCheck %s

// CHECK-COUNT-2: vector.shuffle {{.*}} [1, 0, 3, 2, 5, 4, 7, 6, 9, 8, 11, 10, 13, 12, 15, 14]
func.func @butterfly() attributes {ptx.kernel} {
  %all = arith.constant -1 : i32
  %c1 = arith.constant 1 : i32
  %c4 = arith.constant 4 : i32
  %lane = ptx.laneid
  %address = arith.muli %lane, %c4 : i32
  %own = ptx.load weak shared[%address] : i32, i32
  %partner = arith.xori %lane, %c1 : i32
  %theirs = ptx.shuffle %own from %partner among %all
  ptx.store weak shared[%address], %theirs : i32, i32
  return
}
