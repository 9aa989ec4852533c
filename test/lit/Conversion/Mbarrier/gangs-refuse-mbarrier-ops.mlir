// RUN: ptx-opt %s --ptx-specialize --verify-diagnostics
// RUN: ptx-opt %s --ptx-lower-mbarriers --ptx-specialize | FileCheck %s

// CHECK: ptx.store weak shared
func.func @kernel() attributes {ptx.kernel} {
  %x = ptx.laneid
  // expected-error @+1 {{must be lowered by 'ptx-lower-mbarriers'}}
  ptx.mbarrier_init shared[%x] count %x : i32
  return
}
