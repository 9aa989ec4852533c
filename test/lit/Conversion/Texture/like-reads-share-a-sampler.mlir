// RUN: ptx-opt %s --split-input-file --ptx-share-samplers | FileCheck %s

// The last read wants another channel.
// CHECK-LABEL: @like
// CHECK-COUNT-3: call @sampler.(
// CHECK-NEXT: ptx.texture_fetch
// CHECK: func.func private @sampler.(%{{.*}}: i64, %{{.*}}: i32) -> i32
// CHECK-NEXT: %{{.*}}, %[[SECOND:.*]], %{{.*}}, %{{.*}} = ptx.texture_fetch
// CHECK-NEXT: return %[[SECOND]]
func.func @like(%t: i64, %i: i32) -> i32 {
  %0:4 = ptx.texture_fetch "1d" %t[%i]
  %1:4 = ptx.texture_fetch "1d" %t[%0#1]
  %2:4 = ptx.texture_fetch "1d" %t[%1#1]
  %3:4 = ptx.texture_fetch "1d" %t[%2#1]
  return %3#0 : i32
}

// -----

// CHECK-LABEL: @few
// CHECK-NOT: call
func.func @few(%t: i64, %i: i32) -> i32 {
  %0:4 = ptx.texture_fetch "1d" %t[%i]
  %1:4 = ptx.texture_fetch "1d" %t[%0#0]
  return %1#0 : i32
}

// -----

// CHECK-LABEL: @lanes_could_tell
// CHECK-NOT: call
func.func @lanes_could_tell(%t: i64, %i: i32) -> i32 {
  %0:4 = ptx.texture_fetch "1d" %t[%i]
  %1:4 = ptx.texture_fetch "1d" %t[%0#0]
  %2:4 = ptx.texture_fetch "1d" %t[%1#0]
  ptx.store weak shared[%i], %2#0 : i32, i32
  return %i : i32
}
