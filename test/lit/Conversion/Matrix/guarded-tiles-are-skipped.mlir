// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v4 --ptx-specialize='block=32' \
// RUN:   --ptx-split-barriers --ptx-divergence-to-mask --ptx-vectorize \
// RUN:   | FileCheck %s

// A warp that is switched off may hold any address.
// CHECK-LABEL: func.func @guarded
// CHECK: cf.cond_br %{{.*}}, ^[[STORE:bb[0-9]+]], ^
// CHECK: ^[[STORE]]:
// CHECK-NEXT: call @store_tiles.shared.transposed.x1
func.func @guarded() attributes {ptx.kernel} {
  %c0 = arith.constant 0 : i32
  %block = ptx.sreg ctaid_x
  %first = arith.cmpi eq, %block, %c0 : i32
  %lane = ptx.laneid
  ptx.store_tiles transposed [%block], %lane if %first : i32
  return
}
