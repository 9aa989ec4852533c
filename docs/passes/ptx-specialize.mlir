// FLAGS: --ptx-specialize='block=32 width=4'
// `%ntid.x` becomes 32, and `%tid.x` the gang's first thread plus 0, 1, 2 and 3.
func.func @kernel() attributes {ptx.kernel} {
  %tid = ptx.sreg tid_x
  %ntid = ptx.sreg ntid_x
  ptx.store weak shared[%ntid], %tid : i32, i32
  return
}
