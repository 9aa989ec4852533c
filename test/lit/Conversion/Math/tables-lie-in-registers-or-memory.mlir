// RUN: ptx-opt %s --split-input-file --ptx-attach-target=cpu=znver4 --ptx-expand-math | FileCheck %s

// CHECK-NOT: llvm.mlir.global
// CHECK-LABEL: @one_register
// CHECK-COUNT-8: vpermi2var
// CHECK-NOT: gather
// CHECK: return
func.func @one_register(%x: vector<16xf32>) -> vector<16xf32> attributes {ptx.stage = #ptx.stage<vector>} {
  %y = ptx.approx rcp exact %x : vector<16xf32>
  return %y : vector<16xf32>
}

// -----

// A scalar and a wide vector share one copy of each column.
// CHECK-COUNT-2: llvm.mlir.global private constant @table.rcp
// CHECK-NOT: llvm.mlir.global
// CHECK-LABEL: @other_widths
// CHECK-COUNT-2: llvm.load
// CHECK-COUNT-2: llvm.intr.masked.gather
func.func @other_widths(%x: f32, %xs: vector<32xf32>) -> (f32, vector<32xf32>) attributes {
    ptx.stage = #ptx.stage<vector>} {
  %y = ptx.approx rcp exact %x : f32
  %ys = ptx.approx rcp exact %xs : vector<32xf32>
  return %y, %ys : f32, vector<32xf32>
}
