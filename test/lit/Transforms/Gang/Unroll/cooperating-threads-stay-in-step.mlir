// RUN: ptx-opt %s --ptx-unroll=unroll=2 --verify-diagnostics -o %t

// With a remainder loop, lanes would run one iteration in different places.
func.func @divergent_count() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>, ptx.remarks} {
  %one = arith.constant 1 : i32
  %n = ptx.sreg nctaid_x
  %lane = ptx.lane_constant [0, 1, 2, 3] : i32
  cf.br ^loop(%lane : i32)
^loop(%i: i32):
  // expected-remark @below {{with every exit test (--unroll=2): its threads cooperate}}
  %active = ptx.activemask
  ptx.store weak shared[%i], %active : i32, i32
  %next = arith.addi %i, %one : i32
  %more = arith.cmpi ult, %next, %n : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}

func.func @uniform_count() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>, ptx.remarks} {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %n = ptx.sreg nctaid_x
  cf.br ^loop(%zero : i32)
^loop(%i: i32):
  // expected-remark @below {{with a remainder loop}}
  ptx.barrier %zero
  %next = arith.addi %i, %one : i32
  %more = arith.cmpi ult, %next, %n : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}

func.func @polling() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>, ptx.remarks} {
  %zero = arith.constant 0 : i32
  cf.br ^loop
^loop:
  // expected-remark @below {{not unrolled (--unroll=2): it waits for another thread}}
  %flag = ptx.load relaxed shared[%zero] : i32, i32
  %more = arith.cmpi eq, %flag, %zero : i32
  cf.cond_br %more, ^loop, ^done
^done:
  return
}
