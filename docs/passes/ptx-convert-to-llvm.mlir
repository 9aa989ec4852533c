// Each op becomes its counterpart in the LLVM dialect.
func.func @square(%x: vector<4xf32>) -> vector<4xf32> attributes {
    ptx.stage = #ptx.stage<vector>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %square = arith.mulf %x, %x : vector<4xf32>
  return %square : vector<4xf32>
}
