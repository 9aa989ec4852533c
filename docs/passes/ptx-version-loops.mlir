// `ptx.full` sends a gang whose lanes are all inside to `^bb3`, a copy of the loop that will
// get no mask.
func.func @kernel() attributes {
    ptx.stage = #ptx.stage<regions>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %n = ptx.sreg nctaid_x
  %lane = ptx.lane_constant [0, 1, 2, 3] : i32
  %inside = arith.cmpi ult, %lane, %n : i32
  cf.cond_br %inside, ^loop(%n : i32), ^done
^loop(%link: i32):
  %next = ptx.load weak shared[%link] : i32, i32
  %more = arith.cmpi ne, %next, %n : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}
