// Each read takes its index from the one before.
func.func @kernel(%texture: i64, %index: i32) -> i32 {
  %first:4 = ptx.texture_fetch "1d" %texture[%index]
  %second:4 = ptx.texture_fetch "1d" %texture[%first#0]
  %third:4 = ptx.texture_fetch "1d" %texture[%second#0]
  return %third#0 : i32
}
