// With a depth of 1, the two loops become one.
// FLAGS: --ptx-untangle-flow=depth=1
func.func @kernel() attributes {ptx.kernel} {
  %c0 = arith.constant 0 : i32
  cf.br ^outer
^outer:
  %again = ptx.load weak shared[%c0] : i32, i8
  cf.br ^inner
^inner:
  %more = ptx.load weak shared[%c0] : i32, i8
  %stays = arith.trunci %more : i8 to i1
  cf.cond_br %stays, ^inner, ^latch
^latch:
  %repeats = arith.trunci %again : i8 to i1
  cf.cond_br %repeats, ^outer, ^done
^done:
  return
}
