// FLAGS: --ptx-group-remainders --ptx-simplify
// `^single` runs the remainder, and `^unrolled` stands for the unrolled loop. A new
// loop around both, from `^bb1` to `^bb11`, gives a turn to each remainder from 0 to 3.
func.func @kernel() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %byte = arith.constant 0 : i8
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c16 = arith.constant 16 : i32
  %n = ptx.sreg nctaid_x
  %lane = ptx.lane_constant [0, 1, 2, 3] : i32
  %trips = arith.subi %n, %lane : i32
  %remainder = arith.andi %trips, %c3 : i32
  %none = arith.cmpi eq, %remainder, %c0 : i32
  cf.cond_br %none, ^middle(%lane : i32), ^single(%lane, %remainder : i32, i32)
^single(%i: i32, %left: i32):
  ptx.store weak shared[%i], %byte : i32, i8
  %next = arith.addi %i, %c16 : i32
  %fewer = arith.subi %left, %c1 : i32
  %again = arith.cmpi ne, %fewer, %c0 : i32
  cf.cond_br %again, ^single(%next, %fewer : i32, i32), ^middle(%next : i32)
^middle(%start: i32):
  %enters = arith.cmpi slt, %start, %n : i32
  cf.cond_br %enters, ^unrolled(%start : i32), ^done
^unrolled(%j: i32):
  ptx.store weak shared[%j], %byte : i32, i8
  %after = arith.addi %j, %c16 : i32
  %more = arith.cmpi slt, %after, %n : i32
  cf.cond_br %more, ^unrolled(%after : i32), ^done
^done:
  return
}
