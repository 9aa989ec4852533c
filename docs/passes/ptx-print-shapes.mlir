// The remark says that the sum is a base that the block shares,
// plus a constant for each lane.
func.func @kernel() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %block = ptx.sreg ctaid_x
  %lane = ptx.lane_constant [0, 1, 2, 3] : i32
  %i = arith.addi %block, %lane {show} : i32
  return
}
