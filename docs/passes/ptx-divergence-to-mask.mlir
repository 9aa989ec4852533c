// The branch's condition becomes the guard of the store. `ptx.any` skips the store
// if no lane passes.
func.func @kernel() attributes {
    ptx.stage = #ptx.stage<regions>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %n = ptx.sreg nctaid_x
  %address = ptx.lane_constant [0, 4, 8, 12] : i32
  %inside = arith.cmpi ult, %address, %n : i32
  cf.cond_br %inside, ^store, ^done
^store:
  ptx.store weak shared[%address], %n : i32, i32
  cf.br ^done
^done:
  return
}
