// FLAGS: --ptx-drop-flushes --ptx-simplify
// Only the value that is stored is still flushed.
func.func @kernel() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %address = ptx.lane_constant [0, 4, 8, 12] : i32
  %loaded = ptx.load weak shared[%address] : i32, f32
  %x = ptx.flush %loaded : f32
  %product = arith.mulf %x, %x : f32
  %square = ptx.flush %product : f32
  %sum = arith.addf %square, %x : f32
  %result = ptx.flush %sum : f32
  ptx.store weak shared[%address], %result : i32, f32
  return
}
