// The product has no other use, so it fuses with the sum.
func.func @axpy(%a: f32, %x: f32, %y: f32) -> f32 {
  %product = arith.mulf %a, %x fastmath<contract> : f32
  %sum = arith.addf %product, %y fastmath<contract> : f32
  return %sum : f32
}
