// The new code counts the iterations that all threads of the block have. A copy of the
// loop, `^bb2`, runs those, with a barrier. The original loop, `^bb5`, runs the rest.
func.func @kernel() attributes {ptx.block = #ptx.block<32, 1, 1>,
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %c128 = arith.constant 128 : i32
  %blocks = ptx.sreg nctaid_x
  %step = arith.muli %blocks, %c128 : i32
  %n = ptx.load weak param[%c0] : i32, i32
  %start = ptx.lane_constant [0, 4, 8, 12] : i32
  cf.br ^loop(%start : i32)
^loop(%i: i32):
  %address = arith.extsi %i : i32 to i64
  ptx.store weak global[%address], %i : i64, i32
  %next = arith.addi %i, %step : i32
  %more = arith.cmpi slt, %next, %n : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}
