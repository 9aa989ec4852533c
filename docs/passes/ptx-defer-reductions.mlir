// FLAGS: --ptx-defer-reductions
// The store could see the first sum, but nothing follows the second.
func.func @kernel() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %lane = ptx.lane_constant [0, 8, 16, 24] : i32
  %address = ptx.load weak shared[%lane] : i32, i64
  %first = ptx.atomic relaxed global[%address] add %lane : i64, i32
  ptx.store weak global[%address], %lane : i64, i32
  %second = ptx.atomic relaxed global[%address] add %lane : i64, i32
  return
}
