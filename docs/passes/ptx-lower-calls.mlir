// FLAGS: --ptx-lower-calls --ptx-simplify
// The callee's body moves into the kernel. It saves the stack pointer, the frame pointer
// and the return point on the stack, and then clears the variable, which is at offset 0.
func.func private @clear(%address: i32) {
  %c0 = arith.constant 0 : i32
  ptx.store weak local[%address], %c0 : i32, i32
  return
}
func.func @kernel() attributes {ptx.kernel} {
  %variable = ptx.variable 4 align 4
  func.call @clear(%variable) : (i32) -> ()
  return
}
