// The power is only narrowed, but all bits of the reciprocal are used.
func.func @both(%x: f32) -> (i16, f32) {
  %power = ptx.approx ex2 %x : f32
  %half = ptx.narrow f16 rn %power : f32 to i16
  %reciprocal = ptx.approx rcp %x : f32
  return %half, %reciprocal : i16, f32
}
