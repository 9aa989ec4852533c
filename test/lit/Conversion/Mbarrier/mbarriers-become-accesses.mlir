// RUN: ptx-opt %s --ptx-lower-mbarriers --ptx-simplify | FileCheck %s

// Both the expected and the pending arrivals are 3.
// CHECK-LABEL: @init
// CHECK-NEXT: %[[BITS:.*]] = arith.constant [[#0x300003]] : i64
// CHECK-NEXT: ptx.store weak shared[%arg0], %[[BITS]] if %arg1
// CHECK-NEXT: return
func.func @init(%at: i32, %p: i1) {
  %three = arith.constant 3 : i32
  ptx.mbarrier_init shared[%at] count %three if %p : i32
  ptx.mbarrier_inval shared[%at] : i32
  return
}

// CHECK-LABEL: @arrive
// CHECK-DAG: %[[COUNT:.*]] = arith.extui %arg1
// CHECK-DAG: %[[BYTES:.*]] = arith.extui %arg2
// CHECK: %[[OLD:.*]] = ptx.atomic_update release generic[%arg0]{{ ?}}(%[[COUNT]], %[[BYTES]])
// CHECK: } if %arg3
// CHECK-NEXT: return %[[OLD]]
func.func @arrive(%at: i64, %count: i32, %bytes: i32, %p: i1) -> i64 {
  %0 = ptx.mbarrier_arrive generic[%at] release count %count expect %bytes if %p : i64
  return %0 : i64
}

// CHECK-LABEL: @transfer
// CHECK: ptx.atomic_update relaxed shared[%arg0]{{ ?}}(%c0_i64, %c16_i64)
// CHECK: ptx.atomic_update relaxed shared[%arg0]{{ ?}}(%c0_i64, %c-16_i64)
func.func @transfer(%at: i32) {
  %bytes = arith.constant 16 : i32
  ptx.mbarrier_expect_tx shared[%at], %bytes : i32
  ptx.mbarrier_complete_tx shared[%at], %bytes : i32
  return
}

// CHECK-LABEL: @test
// CHECK: %[[BITS:.*]] = ptx.load acquire shared[%arg0] : i32, i64
// CHECK-DAG: %[[NOW:.*]] = arith.shrui %[[BITS]], %c63_i64
// CHECK-DAG: %[[AWAITED:.*]] = arith.shrui %arg1, %c63_i64
// CHECK: arith.cmpi ne, %[[NOW]], %[[AWAITED]]
func.func @test(%at: i32, %state: i64) -> i1 {
  %0 = ptx.mbarrier_test shared[%at], %state : i32, i64
  return %0 : i1
}

// CHECK-LABEL: @pending
// CHECK-NEXT: %[[TWO:.*]] = arith.constant 2 : i32
// CHECK-NEXT: return %[[TWO]]
func.func @pending() -> i32 {
  %state = arith.constant 0x200003 : i64
  %0 = ptx.mbarrier_pending_count %state
  return %0 : i32
}
