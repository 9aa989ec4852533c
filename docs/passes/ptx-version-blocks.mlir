// The largest index is 124. If `n` is above that, and too small to make anything wrap, the
// block runs `^bb2`, a copy of the loop that has no range check.
func.func @kernel() attributes {ptx.block = #ptx.block<32, 1, 1>,
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %c16 = arith.constant 16 : i32
  %c128 = arith.constant 128 : i32
  %n = ptx.load weak param[%c0] : i32, i32
  %lane = ptx.lane_constant [0, 4, 8, 12] : i32
  cf.br ^loop(%c0 : i32)
^loop(%k: i32):
  %i = arith.addi %lane, %k : i32
  %inside = arith.cmpi slt, %i, %n : i32
  cf.cond_br %inside, ^store, ^next
^store:
  ptx.store weak shared[%i], %k : i32, i32
  cf.br ^next
^next:
  %next = arith.addi %k, %c16 : i32
  %more = arith.cmpi slt, %next, %c128 : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}
