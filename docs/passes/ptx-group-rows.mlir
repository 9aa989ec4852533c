// FLAGS: --ptx-group-rows
// Rows of 20 threads work on rows of 32 bytes. In the new loop, `ptx.first_lane` chooses
// a row, whose number is then a scalar. Lanes in another row wait for the next round.
func.func @kernel() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 8, chunk = 8>} {
  %c12 = arith.constant 12 : i32
  %c20 = arith.constant 20 : i32
  %first = ptx.sreg ctaid_x
  %lane = ptx.lane_constant [0, 1, 2, 3, 4, 5, 6, 7] : i32
  %i = arith.addi %first, %lane : i32
  %row = arith.divui %i, %c20 : i32
  %padding = arith.muli %row, %c12 : i32
  %address = arith.addi %i, %padding : i32
  %value = ptx.load weak shared[%address] : i32, i8
  ptx.store weak local[%address], %value : i32, i8
  return
}
