// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v4 --ptx-vectorize | FileCheck %s

// C is no longer in the frame when the product runs, so it is read from a copy.
// CHECK-LABEL: func.func @overwritten_before
// CHECK: %[[COPY:.*]] = llvm.alloca %c512
// CHECK: call @wgmma.{{.*}}(%[[COPY]],
func.func @overwritten_before() attributes {ptx.kernel, ptx.block = #ptx.block<128, 1, 1>,
    ptx.frame_bytes = 2176, ptx.gang = #ptx.gang<width = 32, chunk = 16>,
    ptx.stage = #ptx.stage<masked>} {
  %true = arith.constant true
  %zero = arith.constant 0 : i32
  %four = arith.constant 4 : i32
  %first = arith.constant 64 : i32
  %second = arith.constant 192 : i32
  %third = arith.constant 320 : i32
  %fourth = arith.constant 448 : i32
  %layout = arith.constant 0x1000080000 : i64
  %a = ptx.lane_constant [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
      16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31] : i32
  %base = arith.muli %a, %four : i32
  %p0 = arith.addi %base, %first : i32
  %p1 = arith.addi %base, %second : i32
  %p2 = arith.addi %base, %third : i32
  %p3 = arith.addi %base, %fourth : i32
  %c0 = ptx.load weak frame[%p0] : i32, f32
  %c1 = ptx.load weak frame[%p1] : i32, f32
  %c2 = ptx.load weak frame[%p2] : i32, f32
  %c3 = ptx.load weak frame[%p3] : i32, f32
  ptx.store weak frame[%p0], %a : i32, i32
  %d:4 = ptx.wgmma plain f16(%a, %a, %a, %a) f16 [%zero, %layout]
      + %true(%c0, %c1, %c2, %c3) : f32, f32, f32, f32
  ptx.store weak frame[%p0], %d#0 : i32, f32
  ptx.store weak frame[%p1], %d#1 : i32, f32
  ptx.store weak frame[%p2], %d#2 : i32, f32
  ptx.store weak frame[%p3], %d#3 : i32, f32
  return
}

// The old sum is still needed, so D must not go straight to the frame.
// CHECK-LABEL: func.func @read_after
// CHECK: %[[COPY:.*]] = llvm.alloca %c512
// CHECK: call @wgmma.{{.*}}(%{{[0-9]+}}, %[[COPY]],
func.func @read_after() attributes {ptx.kernel, ptx.block = #ptx.block<128, 1, 1>,
    ptx.frame_bytes = 2176, ptx.gang = #ptx.gang<width = 32, chunk = 16>,
    ptx.stage = #ptx.stage<masked>} {
  %true = arith.constant true
  %zero = arith.constant 0 : i32
  %four = arith.constant 4 : i32
  %first = arith.constant 64 : i32
  %second = arith.constant 192 : i32
  %third = arith.constant 320 : i32
  %fourth = arith.constant 448 : i32
  %layout = arith.constant 0x1000080000 : i64
  %a = ptx.lane_constant [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
      16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31] : i32
  %base = arith.muli %a, %four : i32
  %p0 = arith.addi %base, %first : i32
  %p1 = arith.addi %base, %second : i32
  %p2 = arith.addi %base, %third : i32
  %p3 = arith.addi %base, %fourth : i32
  %c0 = ptx.load weak frame[%p0] : i32, f32
  %c1 = ptx.load weak frame[%p1] : i32, f32
  %c2 = ptx.load weak frame[%p2] : i32, f32
  %c3 = ptx.load weak frame[%p3] : i32, f32
  %d:4 = ptx.wgmma plain f16(%a, %a, %a, %a) f16 [%zero, %layout]
      + %true(%c0, %c1, %c2, %c3) : f32, f32, f32, f32
  %old = ptx.load weak frame[%p0] : i32, f32
  ptx.store weak shared[%base], %old : i32, f32
  ptx.store weak frame[%p0], %d#0 : i32, f32
  ptx.store weak frame[%p1], %d#1 : i32, f32
  ptx.store weak frame[%p2], %d#2 : i32, f32
  ptx.store weak frame[%p3], %d#3 : i32, f32
  return
}
