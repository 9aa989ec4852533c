// RUN: ptx-opt %s --ptx-lower-calls | FileCheck %s --implicit-check-not=call

// Each gets the function that both call, and one that calls nothing gets no stack.

// CHECK-LABEL: @first
// CHECK-SAME: ptx.local_bytes
// CHECK: ptx.fence acquire
func.func @first() attributes {ptx.kernel} {
  call @shared() : () -> ()
  return
}

// CHECK-LABEL: @second
// CHECK-SAME: ptx.local_bytes
// CHECK: ptx.fence acquire
func.func @second() attributes {ptx.kernel} {
  call @shared() : () -> ()
  return
}

// CHECK-LABEL: @alone() attributes {ptx.kernel, ptx.stage
// CHECK-NEXT: return
func.func @alone() attributes {ptx.kernel} {
  return
}

// CHECK-NOT: func.func
func.func private @shared() {
  ptx.fence acquire
  return
}
