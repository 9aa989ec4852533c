// RUN: ptx-opt %s --ptx-insert-probes='races param-bytes=16' | FileCheck %s

// Whether the parameters point into one allocation is known only at a launch.
// CHECK-LABEL: @two_parameters
// CHECK: arith.ori
// CHECK-NEXT: %[[ALIAS:.*]] = arith.ori
// CHECK: ptx.host_call "probe"({{.*}}) if %[[ALIAS]]
// CHECK-NEXT: ptx.load weak global
// CHECK: ptx.host_call "probe"({{.*}}){{$}}
// CHECK-NEXT: ptx.store
func.func @two_parameters() attributes {ptx.kernel} {
  %first = arith.constant 0 : i32
  %second = arith.constant 8 : i32
  %from = ptx.load weak param[%first] : i32, i64
  %to = ptx.load weak param[%second] : i32, i64
  %value = ptx.load weak global[%from] : i64, i32
  ptx.store weak global[%to], %value : i64, i32
  return
}

// CHECK-LABEL: @between_barriers
// CHECK: ptx.host_call "probe"
// CHECK-NEXT: ptx.store
// CHECK-NEXT: ptx.barrier
// CHECK-NOT: ptx.host_call
// CHECK: ptx.barrier
// CHECK: ptx.host_call "probe"
// CHECK-NEXT: ptx.load
func.func @between_barriers(%at: i32) attributes {ptx.kernel} {
  %c0 = arith.constant 0 : i32
  ptx.store weak shared[%at], %at : i32, i32
  ptx.barrier %c0 loc("bar.sync")
  %unrecorded = ptx.load weak shared[%c0] : i32, i32
  ptx.barrier %c0 loc("bar.sync")
  %recorded = ptx.load weak shared[%c0] : i32, i32
  ptx.store weak shared[%at], %recorded : i32, i32
  return
}
