// RUN: ptx-opt %s --ptx-expand-textures | FileCheck %s

// Four unsigned bytes as fractions, with a linear filter and clamped edges.
#bytes = #ptx.known_texture<reference = false, offset = 8,
    format = [0, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 4, 0, 0, 2, 1, 0, 1, 0]>
// Four floats, without a filter.
#floats = #ptx.known_texture<reference = true, offset = 512,
    format = [0, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 4, 2, 2, 4, 0, 0, 1, 0]>

// CHECK-LABEL: @filtered
// CHECK-NOT: cf.
// CHECK-COUNT-4: arith.extsi {{.*}} : i32 to i64
// CHECK-NOT: {{cf\.|extsi|f64}}
// CHECK: return
func.func @filtered(%x: f32, %y: f32) -> (i32, i32, i32, i32)
    attributes {ptx.known_textures = #ptx.known_textures<#bytes, #floats>} {
  %c8 = arith.constant 8 : i32
  %t = ptx.load weak param[%c8] : i32, i64
  %0:4 = ptx.texture_sample "2d" %t[%x, %y]
  return %0#0, %0#1, %0#2, %0#3 : i32, i32, i32, i32
}

// CHECK-LABEL: @reference
// CHECK-NOT: cf.
// CHECK: %[[TEXEL:.*]]:4 = ptx.load
// CHECK-NEXT: return %[[TEXEL]]#0, %[[TEXEL]]#3
func.func @reference(%x: f32, %y: f32) -> (i32, i32)
    attributes {ptx.known_textures = #ptx.known_textures<#bytes, #floats>} {
  %c512 = arith.constant 512 : i64
  %globals = ptx.window global
  %t = arith.addi %globals, %c512 : i64
  %0:4 = ptx.texture_sample "2d" %t[%x, %y]
  return %0#0, %0#3 : i32, i32
}

// CHECK-LABEL: @another_parameter
// CHECK: cf.cond_br
func.func @another_parameter(%x: f32, %y: f32) -> i32
    attributes {ptx.known_textures = #ptx.known_textures<#bytes, #floats>} {
  %c512 = arith.constant 512 : i32
  %t = ptx.load weak param[%c512] : i32, i64
  %0:4 = ptx.texture_sample "2d" %t[%x, %y]
  return %0#0 : i32
}
