// RUN: ptx-opt %s --split-input-file --verify-diagnostics

func.func @shapes(%t: i32, %c: f32) {
  // expected-error @+1 {{needs matrices whose shapes fit each other}}
  %d:2 = ptx.mma plain f16(%t, %t) f16(%t) + (%c, %c) : (i32, i32) (i32) (f32, f32)
  return
}

// -----

func.func @factors(%t: i32, %c: f32) {
  // expected-error @+1 {{needs factors of one width and kind}}
  %d:2 = ptx.mma plain e4m3(%t) s8(%t) + (%c, %c) : (i32) (i32) (f32, f32)
  return
}

// -----

func.func @mode(%t: i32) {
  // expected-error @+1 {{has no mode 'plain' for b1}}
  %d:2 = ptx.mma plain b1(%t) b1(%t) + (%t, %t) : (i32) (i32) (i32, i32)
  return
}

// -----

func.func @sums(%t: i32, %c: f32) {
  // expected-error @+1 {{needs tiles of 'i32' and sums of 'i32'}}
  %d:2 = ptx.mma plain s8(%t) s8(%t) + (%c, %c) : (i32) (i32) (f32, f32)
  return
}

// -----

func.func @count(%t: i32) {
  // expected-error @+1 {{needs from 1 to 4 tiles, but has 5}}
  ptx.store_tiles [%t], %t, %t, %t, %t, %t : i32
  return
}

// -----

func.func @exact_integers(%t: i32) {
  // expected-error @+1 {{can be exact only for floats of up to 32 bits}}
  %d:2 = ptx.mma plain exact s8(%t) s8(%t) + (%t, %t) : (i32) (i32) (i32, i32)
  return
}

// -----

func.func @transposed_bytes(%t: i32, %b: i64, %p: i1) {
  // expected-error @+1 {{cannot read such a B from shared memory}}
  %d:4 = ptx.wgmma plain s8(%t, %t, %t, %t) s8 transposed [%t, %b] + %p(%t, %t, %t, %t)
      : i32, i32, i32, i32
  return
}

// -----

func.func @half_a_tile_of_sums(%t: i32, %b: i64, %p: i1, %c: f32) {
  // expected-error @+1 {{needs matrices whose shapes fit each other}}
  %d:2 = ptx.wgmma plain f16(%t, %t, %t, %t) f16 [%t, %b] + %p(%c, %c) : f32, f32
  return
}
