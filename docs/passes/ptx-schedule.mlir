// A block whose vectors fit the registers keeps its order. With dozens of such sums, each
// few would be loaded, added and stored before the next.
func.func @sums(%first: !llvm.ptr) attributes {
    ptx.stage = #ptx.stage<vector>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %x = llvm.load %first : !llvm.ptr -> vector<4xf32>
  %sum = arith.addf %x, %x : vector<4xf32>
  llvm.store %sum, %first : vector<4xf32>, !llvm.ptr
  return
}
