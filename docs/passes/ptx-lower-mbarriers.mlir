// The top bit of an mbarrier is the parity of its phase.
// FLAGS: --ptx-lower-mbarriers --ptx-simplify
func.func @ended(%barrier: i32, %parity: i32) -> i1 {
  %ended = ptx.mbarrier_test shared[%barrier] parity, %parity : i32, i32
  return %ended : i1
}
