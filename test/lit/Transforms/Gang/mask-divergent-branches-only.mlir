// RUN: ptx-opt %s --ptx-divergence-to-mask | FileCheck %s

// CHECK-LABEL: @divergent_if
// CHECK: %[[MASK:.*]] = arith.cmpi
// CHECK: %[[ANY:.*]] = ptx.any %[[MASK]]
// CHECK: cf.cond_br %[[ANY]]
// CHECK: ptx.store weak shared{{.*}} if %[[MASK]] live
// CHECK: ptx.blend %[[MASK]]
// CHECK: ptx.store weak shared[%{{[^ ]*}}], %{{[^ ]*}} : i32, i32
func.func @divergent_if() attributes {
    ptx.stage = #ptx.stage<regions>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %n = ptx.sreg nctaid_x
  %lane = ptx.lane_constant [0, 4, 8, 12] : i32
  %taken = arith.cmpi ult, %lane, %n : i32
  cf.cond_br %taken, ^then, ^join(%n : i32)
^then:
  ptx.store weak shared[%lane], %n : i32, i32
  cf.br ^join(%lane : i32)
^join(%value: i32):
  ptx.store weak shared[%lane], %value : i32, i32
  return
}

// CHECK-LABEL: @uniform_if
// CHECK: %[[TAKEN:.*]] = arith.cmpi
// CHECK: cf.cond_br %[[TAKEN]]{{.*}} {ptx.uniform}
// CHECK-NOT: if %
func.func @uniform_if() attributes {
    ptx.stage = #ptx.stage<regions>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %n = ptx.sreg nctaid_x
  %block = ptx.sreg ctaid_x
  %taken = arith.cmpi ult, %block, %n : i32
  cf.cond_br %taken, ^then, ^join
^then:
  ptx.store weak shared[%block], %n : i32, i32
  cf.br ^join
^join:
  return
}

// Each lane keeps the count of the iteration in which it left.
// CHECK-LABEL: @divergent_loop
// CHECK: ^{{.*}}(%[[ACTIVE:.*]]: i1, %{{.*}}: i32, %[[KEPT:.*]]: i32):
// CHECK: %[[NEXT:.*]] = arith.addi
// CHECK: %[[STAYING:.*]] = arith.andi %{{.*}}, %[[ACTIVE]]
// CHECK: ptx.blend %{{.*}}, %[[NEXT]], %[[KEPT]]
// CHECK: ptx.any %[[STAYING]]
func.func @divergent_loop() attributes {
    ptx.stage = #ptx.stage<regions>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %lane = ptx.lane_constant [0, 4, 8, 12] : i32
  cf.br ^loop(%c0 : i32)
^loop(%i: i32):
  %next = arith.addi %i, %c1 : i32
  %more = arith.cmpi ult, %next, %lane : i32
  cf.cond_br %more, ^loop(%next : i32), ^after
^after:
  ptx.store weak shared[%lane], %next : i32, i32
  return
}
