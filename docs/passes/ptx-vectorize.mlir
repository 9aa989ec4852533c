// The lanes' addresses are consecutive, so the load and the store are plain vector
// accesses. The argument points to the block's context, which says where its shared
// memory is, and the result is a status.
func.func @kernel() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %address = ptx.lane_constant [0, 4, 8, 12] : i32
  %x = ptx.load weak shared[%address] : i32, f32
  %square = arith.mulf %x, %x : f32
  ptx.store weak shared[%address], %square : i32, f32
  return
}
