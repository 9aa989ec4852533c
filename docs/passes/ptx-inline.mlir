// The call becomes the callee's body.
func.func private @twice(%x: i32) -> i32 {
  %sum = arith.addi %x, %x : i32
  return %sum : i32
}
func.func @kernel() attributes {ptx.kernel} {
  %c0 = arith.constant 0 : i32
  %tid = ptx.sreg tid_x
  %value = func.call @twice(%tid) : (i32) -> i32
  ptx.store weak shared[%c0], %value : i32, i32
  return
}
