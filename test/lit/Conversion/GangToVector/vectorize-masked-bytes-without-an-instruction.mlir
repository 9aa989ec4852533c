// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v3 --ptx-vectorize | FileCheck %s

// All 8 bytes are read if a lane is on, unless they lie on two pages.
// CHECK:      arith.constant 4088 : i64
// CHECK:      cf.cond_br
// CHECK:      %[[PLACE:.*]] = arith.select {{.*}} : !llvm.ptr
// CHECK-NEXT: llvm.load %[[PLACE]] {{.*}} -> vector<8xi8>
// CHECK:      llvm.intr.masked.load
func.func @bytes() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.gang = #ptx.gang<width = 8, chunk = 8>} {
  %zero = arith.constant 0 : i8
  %lanes = ptx.lane_constant [0, 1, 2, 3, 4, 5, 6, 7] : i32
  %data = ptx.load weak local[%lanes] : i32, i8
  %on = arith.cmpi ne, %data, %zero : i8
  %value = ptx.load weak shared[%lanes] if %on : i32, i8
  ptx.store weak local[%lanes], %value : i32, i8
  return
}
