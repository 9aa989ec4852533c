// Of the 8 gangs, only the first 2 pass `tid < 8`. The loop now ends after them, and
// the test is gone.
func.func @kernel() attributes {ptx.block = #ptx.block<32, 1, 1>,
    ptx.stage = #ptx.stage<regions>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c4 = arith.constant 4 : i32
  %c8 = arith.constant 8 : i32
  %lane = ptx.lane_constant [0, 1, 2, 3] : i32
  cf.br ^loop(%c0 : i32)
^loop(%gang: i32):
  %first = arith.muli %gang, %c4 : i32
  %tid = arith.addi %first, %lane : i32
  %inside = arith.cmpi ult, %tid, %c8 : i32
  cf.cond_br %inside, ^store, ^next
^store:
  ptx.store weak shared[%c0], %tid : i32, i32
  cf.br ^next
^next:
  %next = arith.addi %gang, %c1 : i32
  %more = arith.cmpi ult, %next, %c8 : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}
