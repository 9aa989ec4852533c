// RUN: ptx-opt %s --ptx-inline | FileCheck %s
// RUN: ptx-opt %s --ptx-inline=budget=1 | FileCheck %s --check-prefix=SMALL

// CHECK-NOT: func.func private @leaf
func.func private @leaf(%x: i32) -> i32 {
  %y = arith.muli %x, %x : i32
  return %y : i32
}

// CHECK-LABEL: func.func private @again
// CHECK: call @again
func.func private @again(%x: i32) {
  call @again(%x) : (i32) -> ()
  return
}

// CHECK-LABEL: func.func @kernel
// CHECK: arith.muli
// CHECK: call @again
// SMALL: call @leaf
func.func @kernel() attributes {ptx.kernel} {
  %x = ptx.laneid
  %y = call @leaf(%x) : (i32) -> i32
  call @again(%y) : (i32) -> ()
  return
}
