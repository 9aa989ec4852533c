// FLAGS: --ptx-serialize-walks
// Marked lanes follow links. In the new loop, one lane at a time does so, from an address that
// is now a scalar.
func.func @kernel() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %i = ptx.lane_constant [0, 4, 8, 12] : i32
  %mark = ptx.load weak shared[%i] : i32, i32
  %marked = arith.cmpi ne, %mark, %c0 : i32
  cf.cond_br %marked, ^start, ^done
^start:
  cf.br ^walk(%i : i32)
^walk(%link: i32):
  %step = ptx.load weak shared[%link] : i32, i32
  %next = ptx.load weak shared[%step] : i32, i32
  %more = arith.cmpi ne, %next, %c0 : i32
  cf.cond_br %more, ^walk(%next : i32), ^done
^done:
  return
}
