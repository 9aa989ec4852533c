// RUN: ptx-opt %s | ptx-opt | FileCheck %s

// CHECK-LABEL: @mbarrier
func.func @mbarrier(%at: i32, %generic: i64, %n: i32, %p: i1) {
  // CHECK-NEXT: ptx.mbarrier_init shared[%arg0] count %arg2 if %arg3 : i32
  ptx.mbarrier_init shared[%at] count %n if %p : i32
  // CHECK-NEXT: %[[STATE:.*]] = ptx.mbarrier_arrive generic[%arg1] release drop count %arg2 expect %arg2 : i64
  %state = ptx.mbarrier_arrive generic[%generic] release drop count %n expect %n : i64
  // CHECK-NEXT: ptx.mbarrier_expect_tx shared[%arg0], %arg2 : i32
  ptx.mbarrier_expect_tx shared[%at], %n : i32
  // CHECK-NEXT: ptx.mbarrier_complete_tx shared[%arg0], %arg2 : i32
  ptx.mbarrier_complete_tx shared[%at], %n : i32
  // CHECK-NEXT: ptx.mbarrier_test shared[%arg0], %[[STATE]] : i32, i64
  %0 = ptx.mbarrier_test shared[%at], %state : i32, i64
  // CHECK-NEXT: ptx.mbarrier_test shared[%arg0] parity, %arg2 : i32, i32
  %1 = ptx.mbarrier_test shared[%at] parity, %n : i32, i32
  // CHECK-NEXT: ptx.mbarrier_pending_count %[[STATE]]
  %2 = ptx.mbarrier_pending_count %state
  // CHECK-NEXT: ptx.mbarrier_inval shared[%arg0] : i32
  ptx.mbarrier_inval shared[%at] : i32
  return
}
