// The query becomes a load from the texture's descriptor.
func.func @width(%texture: i64) -> i32 {
  %width = ptx.texture_query width %texture
  return %width : i32
}
