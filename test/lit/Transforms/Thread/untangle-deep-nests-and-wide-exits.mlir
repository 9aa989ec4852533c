// RUN: ptx-opt %s --split-input-file --ptx-untangle-flow='depth=1 places=2' | FileCheck %s
// RUN: ptx-opt %s --split-input-file --ptx-untangle-flow='depth=2 places=3' | FileCheck %s --check-prefix=KEPT

// KEPT-NOT: cf.switch
// KEPT-NOT: ptx.variable

// The outer header no longer dominates the latch, so its value is in memory.
// CHECK-LABEL: @nest
// CHECK: %[[PLACE:.*]] = ptx.variable 1 align 1
// CHECK: cf.switch
// CHECK: ptx.store weak local[%[[PLACE]]]
// CHECK: ptx.load weak local[%[[PLACE]]]
func.func @nest() attributes {ptx.kernel} {
  %c0 = arith.constant 0 : i32
  cf.br ^outer
^outer:
  %again = ptx.load weak shared[%c0] : i32, i8
  cf.br ^inner
^inner:
  %more = ptx.load weak shared[%c0] : i32, i8
  %stays = arith.trunci %more : i8 to i1
  cf.cond_br %stays, ^inner, ^latch
^latch:
  %repeats = arith.trunci %again : i8 to i1
  cf.cond_br %repeats, ^outer, ^done
^done:
  return
}

// -----

// CHECK-LABEL: @exits
// CHECK: cf.cond_br %arg0, ^[[HUB:.*]](%{{.*}} : i32), ^
// CHECK: cf.cond_br %arg1, ^[[HUB]](
// CHECK: cf.cond_br %arg2, ^[[HUB]](
// CHECK: cf.switch
func.func @exits(%p: i1, %q: i1, %r: i1) {
  cf.br ^top
^top:
  cf.cond_br %p, ^one, ^second
^second:
  cf.cond_br %q, ^two, ^third
^third:
  cf.cond_br %r, ^three, ^top
^one:
  return
^two:
  return
^three:
  return
}
