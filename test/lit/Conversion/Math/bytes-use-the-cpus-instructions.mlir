// RUN: ptx-opt %s --ptx-attach-target=cpu=znver3 --ptx-expand-math \
// RUN:   | FileCheck %s --check-prefixes=CHECK,AVX2 --implicit-check-not=pmadd.ub
// RUN: ptx-opt %s --ptx-attach-target=cpu=alderlake --ptx-expand-math \
// RUN:   | FileCheck %s --check-prefixes=CHECK,VNNI --implicit-check-not=vpdpbusd
// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v2 --ptx-expand-math | not grep llvm.x86

// Two products of nibbles cannot overflow 16 bits, and a nibble has no sign.
// CHECK-LABEL: @nibbles
// AVX2: llvm.x86.avx2.pmadd.ub.sw
// VNNI: vpdpbusd.256
func.func @nibbles(%a: vector<8xi32>, %b: vector<8xi32>) -> vector<8xi32> attributes {
    ptx.stage = #ptx.stage<vector>} {
  %mask = arith.constant dense<0x0f0f0f0f> : vector<8xi32>
  %low = arith.andi %a, %mask : vector<8xi32>
  %d = ptx.dot %b signed, %low signed, %a : vector<8xi32>
  return %d : vector<8xi32>
}

// CHECK-LABEL: @one_byte_has_a_sign
// AVX2-COUNT-2: llvm.x86.avx2.pmadd.ub.sw
// VNNI-COUNT-2: vpdpbusd.256
func.func @one_byte_has_a_sign(%a: vector<8xi32>, %b: vector<8xi32>) -> vector<8xi32> attributes {
    ptx.stage = #ptx.stage<vector>} {
  %mask = arith.constant dense<0x0f0f8f0f> : vector<8xi32>
  %low = arith.andi %a, %mask : vector<8xi32>
  %d = ptx.dot %low signed, %b signed, %a : vector<8xi32>
  return %d : vector<8xi32>
}

// CHECK-LABEL: @fixed_permutation
// CHECK: vector.shuffle {{.*}} [1, 35, 0, 32, 5, 39, 4, 36,
// CHECK-NEXT: llvm.bitcast
// CHECK-NEXT: return
func.func @fixed_permutation(%a: vector<8xi32>, %b: vector<8xi32>) -> vector<8xi32> attributes {
    ptx.stage = #ptx.stage<vector>} {
  %selectors = arith.constant dense<0x4071> : vector<8xi32>
  %d = ptx.permute %a, %b by %selectors : vector<8xi32>
  return %d : vector<8xi32>
}

// CHECK-LABEL: @table
// CHECK-COUNT-2: llvm.x86.avx2.pshuf.b
func.func @table(%a: vector<8xi32>, %b: vector<8xi32>, %c: vector<8xi32>) -> vector<8xi32> attributes {
    ptx.stage = #ptx.stage<vector>} {
  %d = ptx.permute %a, %b by %c : vector<8xi32>
  return %d : vector<8xi32>
}
