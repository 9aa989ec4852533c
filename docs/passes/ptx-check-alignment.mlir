// Both addresses have the same root, so one test serves both accesses.
func.func @kernel() attributes {ptx.kernel} {
  %c0 = arith.constant 0 : i32
  %c4 = arith.constant 4 : i64
  %pointer = ptx.load weak param[%c0] : i32, i64
  %next = arith.addi %pointer, %c4 : i64
  %value = ptx.load weak global[%pointer] : i64, i32
  ptx.store weak global[%next], %value : i64, i32
  return
}
