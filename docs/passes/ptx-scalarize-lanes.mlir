// Only the last lane stores. Adding 12, 8, 4 and 0 gives every lane that lane's offset,
// so the address becomes uniform.
func.func @kernel() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c12 = arith.constant 12 : i32
  %n = ptx.sreg nctaid_x
  %offset = ptx.lane_constant [0, 4, 8, 12] : i32
  %address = arith.muli %offset, %n : i32
  %last = arith.cmpi eq, %offset, %c12 : i32
  cf.cond_br %last, ^store, ^done
^store:
  ptx.store weak shared[%address], %offset : i32, i32
  cf.br ^done
^done:
  return
}
