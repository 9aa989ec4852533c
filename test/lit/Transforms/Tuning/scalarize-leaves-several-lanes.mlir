// RUN: ptx-opt %s --ptx-scalarize-lanes | FileCheck %s

// CHECK-LABEL: @two_lanes
// CHECK: %[[LANE:.*]] = ptx.lane_constant [0, 4, 8, 12]
// CHECK: ptx.store weak shared[%[[LANE]]], %[[LANE]]
func.func @two_lanes() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %lane = ptx.lane_constant [0, 4, 8, 12] : i32
  %chosen = ptx.lane_constant [0, 1, 0, 1] : i1
  cf.cond_br %chosen, ^store, ^done
^store:
  ptx.store weak shared[%lane], %lane : i32, i32
  cf.br ^done
^done:
  return
}

// CHECK-LABEL: @all_lanes_but_one
// CHECK: %[[LANE:.*]] = ptx.lane_constant [0, 4, 8, 12]
// CHECK: ptx.store weak shared[%[[LANE]]], %[[LANE]]
func.func @all_lanes_but_one() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %lane = ptx.lane_constant [0, 4, 8, 12] : i32
  %chosen = ptx.lane_constant [0, 1, 0, 0] : i1
  cf.cond_br %chosen, ^done, ^store
^store:
  ptx.store weak shared[%lane], %lane : i32, i32
  cf.br ^done
^done:
  return
}

// CHECK-LABEL: @lane_unknown
// CHECK: %[[LANE:.*]] = ptx.lane_constant [0, 4, 8, 12]
// CHECK: ptx.store weak shared[%[[LANE]]], %[[LANE]]
func.func @lane_unknown() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %n = ptx.sreg nctaid_x
  %lane = ptx.lane_constant [0, 4, 8, 12] : i32
  %chosen = arith.cmpi eq, %lane, %n : i32
  cf.cond_br %chosen, ^store, ^done
^store:
  ptx.store weak shared[%lane], %lane : i32, i32
  cf.br ^done
^done:
  return
}
