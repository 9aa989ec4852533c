// An access through the generic address of shared memory becomes a shared access,
// and the sum that nothing uses goes.
func.func @store(%offset: i32, %value: i32) {
  %unused = arith.addi %value, %value : i32
  %address = ptx.to_generic shared %offset
  ptx.store weak generic[%address], %value : i64, i32
  return
}
