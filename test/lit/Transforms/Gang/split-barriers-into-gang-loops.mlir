// RUN: ptx-opt %s --ptx-split-barriers | FileCheck %s

// The loaded value is kept for each lane, and the address is computed again.
// CHECK-LABEL: @exchange
// CHECK-NOT: ptx.resume_points
// CHECK: ^[[FIRST:bb[0-9]+]](%{{.*}}: i32):
// CHECK: %[[VALUE:.*]] = ptx.load weak shared
// CHECK: ptx.store weak frame[%{{.*}}], %[[VALUE]]
// CHECK-NOT: ptx.store
// CHECK: cf.cond_br %{{.*}}, ^[[FIRST]](
// CHECK: ^[[SECOND:bb[0-9]+]](%{{.*}}: i32):
// CHECK: %[[KEPT:.*]] = ptx.load weak frame
// CHECK: ptx.store weak shared[%{{.*}}], %[[KEPT]]
// CHECK: cf.cond_br %{{.*}}, ^[[SECOND]](
func.func @exchange() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>,
                                  ptx.block = #ptx.block<16, 1, 1>} {
  %c0 = arith.constant 0 : i32
  %c16 = arith.constant 16 : i32
  %gang = ptx.gangid
  %lane = ptx.lane_constant [0, 4, 8, 12] : i32
  %first = arith.muli %gang, %c16 : i32
  %address = arith.addi %first, %lane : i32
  %value = ptx.load weak shared[%address] : i32, f32
  ptx.barrier %c0
  ptx.store weak shared[%address], %value : i32, f32
  return
}
