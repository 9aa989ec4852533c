// Only the sum's NaN can be seen, so the product's is not settled.
func.func @axpy(%a: f32, %x: f32, %y: f32) -> f32 {
  %product = ptx.exact mul rn %a, %x : f32
  %sum = ptx.exact add rn %product, %y : f32
  return %sum : f32
}
