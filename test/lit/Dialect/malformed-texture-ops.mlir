// RUN: ptx-opt %s --split-input-file --verify-diagnostics

func.func @coordinates(%t: i64, %i: i32) {
  // expected-error @+1 {{has 1 coordinates, but '2d' needs 2}}
  %0:4 = ptx.texture_fetch "2d" %t[%i]
  return
}

// -----

func.func @missing_layer(%t: i64, %x: f32) {
  // expected-error @+1 {{needs a layer for 'a1d'}}
  %0:4 = ptx.texture_sample a1d %t[%x]
  return
}

// -----

func.func @spare_layer(%t: i64, %i: i32) {
  // expected-error @+1 {{takes no layer for '1d'}}
  %0 = ptx.surface_load "1d" trap %t[%i] layer %i : i32
  return
}

// -----

func.func @offsets(%t: i64, %i: i32) {
  // expected-error @+1 {{has 2 offsets, but '1d' needs 1}}
  %0:4 = ptx.texture_fetch "1d" %t[%i] offsets(%i, %i)
  return
}

// -----

func.func @cube_offsets(%t: i64, %i: i32, %x: f32) {
  // expected-error @+1 {{takes no offsets for a cube map}}
  %0:4 = ptx.texture_sample cube %t[%x, %x, %x] offsets(%i, %i, %i)
  return
}

// -----

func.func @cube_fetch(%t: i64, %i: i32) {
  // expected-error @+1 {{cannot read a cube map}}
  %0:4 = ptx.texture_fetch cube %t[%i, %i, %i]
  return
}

// -----

func.func @level_and_gradients(%t: i64, %x: f32) {
  // expected-error @+1 {{takes a level or gradients, but not both}}
  %0:4 = ptx.texture_sample "1d" %t[%x] level %x dx(%x) dy(%x)
  return
}

// -----

func.func @cube_gradients(%t: i64, %x: f32) {
  // expected-error @+1 {{takes no gradients for a cube map}}
  %0:4 = ptx.texture_sample cube %t[%x, %x, %x] dx(%x, %x, %x) dy(%x, %x, %x)
  return
}

// -----

func.func @short_gradient(%t: i64, %x: f32) {
  // expected-error @+1 {{has 1 values in 'dx', but '2d' needs 2}}
  %0:4 = ptx.texture_sample "2d" %t[%x, %x] dx(%x) dy(%x, %x)
  return
}

// -----

func.func @one_gradient(%t: i64, %x: f32) {
  // expected-error @+1 {{has 0 values in 'dy', but '1d' needs 1}}
  %0:4 = ptx.texture_sample "1d" %t[%x] dx(%x)
  return
}

// -----

func.func @gather(%t: i64, %x: f32) {
  // expected-error @+1 {{needs a texture of two dimensions, or a cube map}}
  %0:4 = ptx.texture_gather "1d" %t[%x] channel r
  return
}

// -----

func.func @query(%t: i64, %i: i32) {
  // expected-error @+1 {{takes no level for 'filter_mode'}}
  %0 = ptx.texture_query filter_mode %t level %i
  return
}

// -----

func.func @cube_surface(%t: i64, %i: i32) {
  // expected-error @+1 {{cannot access a cube map}}
  %0 = ptx.surface_load cube trap %t[%i, %i, %i] : i32
  return
}

// -----

func.func @three_values(%t: i64, %i: i32) {
  // expected-error @+1 {{needs one, two or four values, all of one type}}
  %0:3 = ptx.surface_load "1d" trap %t[%i] : i32, i32, i32
  return
}

// -----

func.func @mixed_values(%t: i64, %i: i32) {
  // expected-error @+1 {{needs one, two or four values, all of one type}}
  ptx.surface_store "1d" trap %t[%i], %i, %t : i32, i64
  return
}

// -----

func.func @too_wide(%t: i64, %i: i32) {
  // expected-error @+1 {{accesses 256 bits, but the limit is 128}}
  %0:4 = ptx.surface_load "1d" trap %t[%i] : i64, i64, i64, i64
  return
}

// -----

func.func @formatted_store(%t: i64, %i: i32) {
  // expected-error @+1 {{with 'formatted' needs i32 values}}
  ptx.surface_store "1d" trap %t[%i] formatted, %t : i64
  return
}

// -----

func.func @formatted_reduction(%t: i64, %i: i32) {
  // expected-error @+1 {{with 'formatted' takes its sign from the surface}}
  ptx.surface_reduce "1d" trap %t[%i] formatted, mins %i : i32
  return
}
