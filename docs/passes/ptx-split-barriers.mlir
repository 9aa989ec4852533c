// The barrier becomes the end of one loop over the block's 8 gangs, and the start of
// another. The loaded value crosses it in the frame.
func.func @kernel() attributes {ptx.block = #ptx.block<32, 1, 1>,
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %address = ptx.lane_constant [0, 4, 8, 12] : i32
  %value = ptx.load weak shared[%address] : i32, i32
  ptx.barrier %c0
  ptx.store weak shared[%address], %value : i32, i32
  return
}
