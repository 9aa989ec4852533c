// FLAGS: --ptx-merge-accesses --ptx-simplify
// Each thread has a record of 8 bytes, which it now reads and writes in one piece.
func.func @kernel() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c4 = arith.constant 4 : i32
  %first = ptx.lane_constant [0, 8, 16, 24] : i32
  %second = arith.addi %first, %c4 : i32
  %x = ptx.load weak shared[%first] : i32, f32
  %y = ptx.load weak shared[%second] : i32, f32
  ptx.store weak shared[%first], %y : i32, f32
  ptx.store weak shared[%second], %x : i32, f32
  return
}
