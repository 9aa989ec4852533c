// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v2 --ptx-expand-math \
// RUN:   | FileCheck %s --check-prefix=SSE2 --implicit-check-not=f16
// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v3 --ptx-expand-math \
// RUN:   | FileCheck %s --check-prefix=F16C

// SSE2: arith.extui %arg0
// SSE2: arith.trunci
// F16C: arith.extf {{.*}} vector<4xf16> to vector<4xf32>
// F16C: arith.truncf {{.*}} vector<4xf32> to vector<4xf16>
func.func @round_trip(%bits: vector<4xi16>) -> vector<4xi16> attributes {
    ptx.stage = #ptx.stage<vector>} {
  %x = ptx.widen f16 %bits : vector<4xi16> to vector<4xf32>
  %y = ptx.narrow f16 rn %x : vector<4xf32> to vector<4xi16>
  return %y : vector<4xi16>
}
