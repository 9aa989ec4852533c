// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v2 --ptx-expand-math | FileCheck %s

// One test and one copy of the general code serve all chunks of a gang.
// CHECK-LABEL: @divider_runs_only_for_special_operands
// CHECK-NOT:     arith.divf
// CHECK:         arith.ori {{.*}} : vector<8xi1>
// CHECK-NOT:     arith.divf
// CHECK:         cf.cond_br %{{.*}} weights([2000, 1]), ^{{bb[0-9]+}}, ^[[COLD:bb[0-9]+]](
// CHECK-NOT:     arith.divf
// CHECK:         math.fma
// CHECK-NEXT:    math.fma
// CHECK:         cf.br ^[[JOIN:bb[0-9]+]](
// CHECK:       ^[[COLD]](
// CHECK:         arith.divf
// CHECK-NOT:     arith.divf
// CHECK:         cf.cond_br %{{.*}}, ^[[JOIN]]({{.*}}), ^[[COLD]](
// CHECK:       ^[[JOIN]](
// CHECK-NEXT:    return
func.func @divider_runs_only_for_special_operands(
    %a: vector<8xf32>, %b: vector<8xf32>) -> (vector<8xf32>, vector<8xf32>) attributes {ptx.stage = #ptx.stage<vector>} {
  %x = ptx.approx rsqrt %a : vector<8xf32>
  %y = ptx.approx rsqrt %b : vector<8xf32>
  return %x, %y : vector<8xf32>, vector<8xf32>
}
