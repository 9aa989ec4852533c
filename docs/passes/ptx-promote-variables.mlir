// The value no longer passes through local memory.
func.func @identity(%x: i32) -> i32 {
  %variable = ptx.variable 4 align 4
  ptx.store weak local[%variable], %x : i32, i32
  %value = ptx.load weak local[%variable] : i32, i32
  return %value : i32
}
