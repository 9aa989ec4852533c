// The arrival tells a producer that it may overwrite B.
// FLAGS: --ptx-order-warpgroups --ptx-simplify
func.func @release(%t: i32, %b: i64, %p: i1, %empty: i32, %one: i32) -> i32 {
  %d:2 = ptx.wgmma plain f16(%t, %t, %t, %t) f16 [%t, %b] + %p(%t, %t) : i32, i32
  ptx.wgmma_commit
  ptx.wgmma_wait 0
  %state = ptx.mbarrier_arrive shared[%empty] release count %one if %p : i32
  return %d#0 : i32
}
