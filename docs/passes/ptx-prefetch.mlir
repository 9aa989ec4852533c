// FLAGS: --ptx-prefetch --ptx-simplify
// The loop's stride is too long for the CPU's prefetcher, so each store comes with a
// hint for a later iteration.
func.func @kernel() attributes {ptx.block = #ptx.block<32, 1, 1>,
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %step = arith.constant 65536 : i64
  %end = ptx.load weak param[%c0] : i32, i64
  %start = ptx.lane_constant [0, 4, 8, 12] : i64
  cf.br ^loop(%start : i64)
^loop(%address: i64):
  ptx.store weak global[%address], %c0 : i64, i32
  %next = arith.addi %address, %step : i64
  %more = arith.cmpi ult, %next, %end : i64
  cf.cond_br %more, ^loop(%next : i64), ^done
^done:
  return
}
