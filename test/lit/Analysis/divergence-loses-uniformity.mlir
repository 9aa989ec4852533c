// RUN: ptx-opt %s --ptx-print-shapes --verify-diagnostics -o /dev/null

func.func @join() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %a = ptx.sreg ctaid_x
  %b = ptx.sreg ctaid_y
  %lane = ptx.lane_constant [0, 1, 2, 3] : i32
  %uniform = arith.cmpi ult, %a, %b : i32
  cf.cond_br %uniform, ^together(%a : i32), ^together(%b : i32)
^together(%u: i32):
  // expected-remark @below {{block}}
  %0 = arith.addi %u, %a {show} : i32
  %divergent = arith.cmpi ult, %lane, %a : i32
  cf.cond_br %divergent, ^apart(%a : i32), ^apart(%b : i32)
^apart(%v: i32):
  // expected-remark @below {{varying}}
  %1 = arith.addi %v, %a {show} : i32
  ptx.store weak shared[%0], %1 : i32, i32
  return
}

// for (i = 0; i < lane; ++i);
func.func @counter() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %lane = ptx.lane_constant [0, 1, 2, 3] : i32
  cf.br ^loop(%c0 : i32)
^loop(%i: i32):
  // expected-remark @below {{block}}
  %next = arith.addi %i, %c1 {show} : i32
  %more = arith.cmpi ult, %next, %lane : i32
  cf.cond_br %more, ^loop(%next : i32), ^after
^after:
  // expected-remark @below {{varying}}
  %last = arith.addi %next, %c1 {show} : i32
  ptx.store weak shared[%c0], %last : i32, i32
  return
}
