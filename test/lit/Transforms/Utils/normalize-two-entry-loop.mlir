// RUN: ptx-opt %s --ptx-normalize-loops | FileCheck %s

// Both ways in, and both ways round, lead to a header that picks the block.
// CHECK-LABEL: @two_entries
// CHECK: cf.switch %{{.*}} : i32, [
// CHECK-NEXT: default: ^
// CHECK-NEXT: 0: ^
func.func @two_entries(%p: i1, %q: i1, %x: i32) {
  cf.cond_br %p, ^a, ^b
^a:
  ptx.store weak shared[%x], %x : i32, i32
  cf.br ^b
^b:
  cf.cond_br %q, ^a, ^done
^done:
  return
}

// CHECK-LABEL: @value_leaves_as_an_argument
// CHECK: %[[VALUE:.*]] = ptx.load
// CHECK: cf.cond_br %{{.*}}, ^{{.*}}, ^[[EXIT:.*]](%[[VALUE]] : i32)
// CHECK: ^[[EXIT]](%[[LAST:.*]]: i32):
// CHECK-NEXT: ptx.store weak shared[%[[LAST]]]
func.func @value_leaves_as_an_argument(%p: i1, %x: i32) {
  cf.br ^loop
^loop:
  %value = ptx.load weak shared[%x] : i32, i32
  cf.cond_br %p, ^loop, ^done
^done:
  ptx.store weak shared[%value], %x : i32, i32
  return
}
