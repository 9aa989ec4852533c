// RUN: ptx-opt %s --ptx-specialize --verify-diagnostics
// RUN: ptx-opt %s --ptx-expand-textures --ptx-specialize | FileCheck %s

// CHECK: ptx.store weak global
func.func @kernel() attributes {ptx.kernel} {
  %surface = ptx.window global
  %x = ptx.laneid
  // expected-error @+1 {{must be lowered by 'ptx-expand-textures'}}
  ptx.surface_store "1d" zero %surface[%x], %x : i32
  return
}
