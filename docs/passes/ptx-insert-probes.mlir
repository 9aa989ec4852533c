// FLAGS: --ptx-insert-probes=accesses
// The runtime hears of the store before it is made. The first input describes the
// access, and the second is its address.
func.func @kernel() attributes {ptx.kernel} {
  %c0 = arith.constant 0 : i32
  %tid = ptx.sreg tid_x
  ptx.store weak shared[%c0], %tid : i32, i32
  return
}
