// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v3 --ptx-serialize-walks | FileCheck %s

// CHECK-LABEL: @walk
// CHECK: ptx.load
// CHECK: ptx.first_lane
// CHECK: ptx.load
func.func @walk() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %i = ptx.lane_constant [0, 4, 8, 12] : i32
  %mark = ptx.load weak shared[%i] : i32, i32
  %marked = arith.cmpi ne, %mark, %c0 : i32
  cf.cond_br %marked, ^start, ^done
^start:
  cf.br ^walk(%i : i32)
^walk(%link: i32):
  %step = ptx.load weak shared[%link] : i32, i32
  %next = ptx.load weak shared[%step] : i32, i32
  %more = arith.cmpi ne, %next, %c0 : i32
  cf.cond_br %more, ^walk(%next : i32), ^done
^done:
  return
}

// Nearly all lanes pass such a test.
// CHECK-LABEL: @test_of_index
// CHECK-NOT: ptx.first_lane
func.func @test_of_index() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %i = ptx.lane_constant [0, 4, 8, 12] : i32
  %mark = ptx.load weak shared[%i] : i32, i32
  %marked = arith.cmpi ne, %i, %c0 : i32
  cf.cond_br %marked, ^start, ^done
^start:
  cf.br ^walk(%i : i32)
^walk(%link: i32):
  %step = ptx.load weak shared[%link] : i32, i32
  %next = ptx.load weak shared[%step] : i32, i32
  %more = arith.cmpi ne, %next, %c0 : i32
  cf.cond_br %more, ^walk(%next : i32), ^done
^done:
  return
}

// The start is in a vector.
// CHECK-LABEL: @starts_from_data
// CHECK-NOT: ptx.first_lane
func.func @starts_from_data() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %i = ptx.lane_constant [0, 4, 8, 12] : i32
  %mark = ptx.load weak shared[%i] : i32, i32
  %marked = arith.cmpi ne, %mark, %c0 : i32
  cf.cond_br %marked, ^start, ^done
^start:
  cf.br ^walk(%mark : i32)
^walk(%link: i32):
  %step = ptx.load weak shared[%link] : i32, i32
  %next = ptx.load weak shared[%step] : i32, i32
  %more = arith.cmpi ne, %next, %c0 : i32
  cf.cond_br %more, ^walk(%next : i32), ^done
^done:
  return
}

// Lanes that took turns would not meet.
// CHECK-LABEL: @barrier
// CHECK-NOT: ptx.first_lane
func.func @barrier() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %i = ptx.lane_constant [0, 4, 8, 12] : i32
  %mark = ptx.load weak shared[%i] : i32, i32
  %marked = arith.cmpi ne, %mark, %c0 : i32
  cf.cond_br %marked, ^start, ^done
^start:
  cf.br ^walk(%i : i32)
^walk(%link: i32):
  %step = ptx.load weak shared[%link] : i32, i32
  %next = ptx.load weak shared[%step] : i32, i32
  ptx.barrier %c0
  %more = arith.cmpi ne, %next, %c0 : i32
  cf.cond_br %more, ^walk(%next : i32), ^done
^done:
  return
}

// Old programs count on a warp to do this in step.
// CHECK-LABEL: @shared_store
// CHECK-NOT: ptx.first_lane
func.func @shared_store() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %i = ptx.lane_constant [0, 4, 8, 12] : i32
  %mark = ptx.load weak shared[%i] : i32, i32
  %marked = arith.cmpi ne, %mark, %c0 : i32
  cf.cond_br %marked, ^start, ^done
^start:
  cf.br ^walk(%i : i32)
^walk(%link: i32):
  %step = ptx.load weak shared[%link] : i32, i32
  %next = ptx.load weak shared[%step] : i32, i32
  ptx.store weak shared[%step], %next : i32, i32
  %more = arith.cmpi ne, %next, %c0 : i32
  cf.cond_br %more, ^walk(%next : i32), ^done
^done:
  return
}

// It would have to go back into a vector.
// CHECK-LABEL: @passes_a_value_on
// CHECK-NOT: ptx.first_lane
func.func @passes_a_value_on() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %i = ptx.lane_constant [0, 4, 8, 12] : i32
  %mark = ptx.load weak shared[%i] : i32, i32
  %marked = arith.cmpi ne, %mark, %c0 : i32
  cf.cond_br %marked, ^start, ^done(%c0 : i32)
^start:
  cf.br ^walk(%i : i32)
^walk(%link: i32):
  %step = ptx.load weak shared[%link] : i32, i32
  %next = ptx.load weak shared[%step] : i32, i32
  %more = arith.cmpi ne, %next, %c0 : i32
  cf.cond_br %more, ^walk(%next : i32), ^done(%next : i32)
^done(%last: i32):
  ptx.store weak shared[%i], %last : i32, i32
  return
}
