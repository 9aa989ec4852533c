// The clamp of `.sat` becomes two comparisons, which also turn a NaN into 0.
func.func @clamp(%x: vector<4xf32>) -> vector<4xf32> attributes {
    ptx.stage = #ptx.stage<vector>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %clamped = ptx.saturate %x : vector<4xf32>
  return %clamped : vector<4xf32>
}
