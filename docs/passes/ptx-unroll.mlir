// The loop runs twice, which is little enough for `auto` to unroll it completely.
func.func @kernel() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %c4 = arith.constant 4 : i32
  %c8 = arith.constant 8 : i32
  cf.br ^loop(%c0 : i32)
^loop(%i: i32):
  ptx.store weak shared[%i], %i : i32, i32
  %next = arith.addi %i, %c4 : i32
  %more = arith.cmpi ult, %next, %c8 : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}
