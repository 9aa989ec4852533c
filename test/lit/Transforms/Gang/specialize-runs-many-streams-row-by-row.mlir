// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v4 --ptx-specialize='block=32,32 parts=0' | FileCheck %s

// CHECK-LABEL: @three_arrays
// CHECK-SAME: #ptx.block<32, 1, 1>
func.func @three_arrays() attributes {ptx.kernel} {
  %out = ptx.window global
  %thread = ptx.threadid
  ptx.store weak global[%out], %thread : i64, i32
  ptx.store weak global[%out], %thread : i64, i32
  ptx.store weak global[%out], %thread : i64, i32
  return
}

// CHECK-LABEL: @one_array
// CHECK-SAME: #ptx.block<32, 32, 1>
func.func @one_array() attributes {ptx.kernel} {
  %out = ptx.window global
  %thread = ptx.threadid
  ptx.store weak global[%out], %thread : i64, i32
  return
}
