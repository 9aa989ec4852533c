// RUN: ptx-opt %s --ptx-version-loops | FileCheck %s --implicit-check-not=ptx.full

// A full gang at the start would not stay full.
// CHECK-LABEL: @lanes_leave_apart
func.func @lanes_leave_apart() attributes {
    ptx.stage = #ptx.stage<regions>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %n = ptx.sreg nctaid_x
  %lane = ptx.lane_constant [0, 4, 8, 12] : i32
  %inside = arith.cmpi ult, %lane, %n : i32
  cf.cond_br %inside, ^loop(%lane : i32), ^done
^loop(%link: i32):
  %next = ptx.load weak shared[%link] : i32, i32
  %more = arith.cmpi ne, %next, %n : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}

// CHECK-LABEL: @has_no_mask
func.func @has_no_mask() attributes {
    ptx.stage = #ptx.stage<regions>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %n = ptx.sreg nctaid_x
  cf.br ^loop(%n : i32)
^loop(%link: i32):
  %next = ptx.load weak shared[%link] : i32, i32
  %more = arith.cmpi ne, %next, %n : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}
