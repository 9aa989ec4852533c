// RUN: ptx-opt %s --ptx-check-alignment | FileCheck %s -DUSE='ptx.trap misaligned'
// RUN: ptx-opt %s --ptx-insert-probes='accesses=true' | FileCheck %s -DUSE=ptx.host_call

// The addresses of the other lanes may be anything.
// CHECK-LABEL: @two_tiles
// CHECK: %[[LANE:.*]] = ptx.laneid
// CHECK: arith.cmpi ult, %[[LANE]], %c16_i32
// CHECK: [[USE]]{{.*}} if
func.func @two_tiles(%row: i32) {
  %t:2 = ptx.load_tiles [%row] : i32 -> i32, i32
  return
}

// CHECK-LABEL: @one_stored_tile
// CHECK: %[[LANE:.*]] = ptx.laneid
// CHECK: arith.cmpi ult, %[[LANE]], %c8_i32
// CHECK: [[USE]]{{.*}} if
func.func @one_stored_tile(%row: i32, %t: i32) {
  ptx.store_tiles [%row], %t : i32
  return
}

// CHECK-LABEL: @four_tiles
// CHECK-NOT: ptx.laneid
// CHECK: [[USE]]
func.func @four_tiles(%row: i32) {
  %t:4 = ptx.load_tiles [%row] : i32 -> i32, i32, i32, i32
  return
}
