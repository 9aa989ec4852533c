// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v4 --ptx-vectorize | FileCheck %s

// CHECK-LABEL: @masked_stream_gets_a_hint
// CHECK:       llvm.intr.prefetch
// CHECK:       llvm.intr.masked.load
func.func @masked_stream_gets_a_hint() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %base = ptx.load weak param[%c0] : i32, i64
  %lanes = ptx.lane_constant [0, 4, 8, 12] : i32
  %data = ptx.load weak shared[%lanes] : i32, i32
  %on = arith.cmpi ne, %data, %c0 : i32
  %offsets = arith.extui %lanes : i32 to i64
  %address = arith.addi %base, %offsets : i64
  %value = ptx.load weak global[%address] if %on : i64, i32
  ptx.store weak shared[%lanes], %value : i32, i32
  return
}

// CHECK-LABEL: @shared_memory_needs_no_hint
// CHECK-NOT:   llvm.intr.prefetch
// CHECK:       llvm.intr.masked.load
func.func @shared_memory_needs_no_hint() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %base = ptx.load weak param[%c0] : i32, i64
  %lanes = ptx.lane_constant [0, 4, 8, 12] : i32
  %data = ptx.load weak shared[%lanes] : i32, i32
  %on = arith.cmpi ne, %data, %c0 : i32
  %value = ptx.load weak shared[%lanes] if %on : i32, i32
  ptx.store weak shared[%lanes], %value : i32, i32
  return
}

// If the lanes that are on agree, one element is read, or scratch memory for none.
// CHECK-LABEL: @likely_one_address
// CHECK:       cf.cond_br
// CHECK:       %[[PLACE:.*]] = arith.select {{.*}} : !llvm.ptr
// CHECK:       llvm.load %[[PLACE]] {{.*}} -> vector<1xi32>
// CHECK:       llvm.intr.masked.gather
func.func @likely_one_address() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %base = ptx.load weak param[%c0] : i32, i64
  %lanes = ptx.lane_constant [0, 4, 8, 12] : i32
  %data = ptx.load weak shared[%lanes] : i32, i32
  %on = arith.cmpi ne, %data, %c0 : i32
  %address = ptx.expect %data [0, 0, 0, 0] : i32
  %value = ptx.load weak shared[%address] if %on : i32, i32
  ptx.store weak shared[%lanes], %value : i32, i32
  return
}

// The base moves by 2^31 elements, and the index back by as many.
// CHECK-LABEL: @unsigned_index
// CHECK:       %[[MOVED:.*]] = arith.xori
// CHECK:       arith.constant 8589934592 : i64
// CHECK:       arith.extsi %[[MOVED]]
// CHECK:       llvm.intr.masked.gather
func.func @unsigned_index() attributes {
    ptx.stage = #ptx.stage<masked>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %base = ptx.load weak param[%c0] : i32, i64
  %lanes = ptx.lane_constant [0, 4, 8, 12] : i32
  %data = ptx.load weak shared[%lanes] : i32, i32
  %on = arith.cmpi ne, %data, %c0 : i32
  %c4 = arith.constant 4 : i64
  %wide = arith.extui %data : i32 to i64
  %offsets = arith.muli %wide, %c4 : i64
  %address = arith.addi %base, %offsets : i64
  %value = ptx.load weak global[%address] if %on : i64, i32
  ptx.store weak shared[%lanes], %value : i32, i32
  return
}
