// RUN: ptx-opt %s --ptx-version-loops --ptx-divergence-to-mask | FileCheck %s

// CHECK: %[[FULL:.*]] = ptx.full if %[[MASK:.*]] live
// CHECK: cf.cond_br %[[FULL]]
// CHECK-DAG: ptx.load weak shared[%{{[^ ]*}}] : i32, i32
// CHECK-DAG: ptx.load weak shared[%{{[^ ]*}}] if %[[MASK]] live : i32, i32
func.func @guarded_loop() attributes {
    ptx.stage = #ptx.stage<regions>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %n = ptx.sreg nctaid_x
  %lane = ptx.lane_constant [0, 4, 8, 12] : i32
  %inside = arith.cmpi ult, %lane, %n : i32
  cf.cond_br %inside, ^loop(%n : i32), ^done
^loop(%link: i32):
  %next = ptx.load weak shared[%link] : i32, i32
  %more = arith.cmpi ne, %next, %n : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}

// The copy goes round while no lane leaves, and then the masked loop takes over.
// CHECK-LABEL: @lanes_count_side_by_side
// CHECK-DAG: ptx.load weak shared[%{{[^ ]*}}] : i32, i32
// CHECK-DAG: ptx.load weak shared[%{{[^ ]*}}] if %{{.*}} live : i32, i32
func.func @lanes_count_side_by_side() attributes {
    ptx.stage = #ptx.stage<regions>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %n = ptx.sreg nctaid_x
  %step = arith.constant 16 : i32
  %lane = ptx.lane_constant [0, 4, 8, 12] : i32
  cf.br ^loop(%lane : i32)
^loop(%at: i32):
  %x = ptx.load weak shared[%at] : i32, i32
  ptx.store weak local[%at], %x : i32, i32
  %next = arith.addi %at, %step : i32
  %more = arith.cmpi ult, %next, %n : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}
