// RUN: ptx-opt %s --ptx-split-barriers | FileCheck %s

// Only another thread can end this loop.
// CHECK-LABEL: @plain_load
// CHECK-SAME: ptx.resume_points
func.func @plain_load() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %c4 = arith.constant 4 : i32
  %flag = arith.constant 1024 : i64
  %cell = arith.constant 2048 : i64
  cf.br ^loop(%c0 : i32)
^loop(%i: i32):
  %next = arith.addi %i, %c4 : i32
  %seen = ptx.load weak global[%flag] : i64, i32
  %more = arith.cmpi eq, %seen, %c0 : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}

// The fence shows that the program expects memory to change.
// CHECK-LABEL: @block_fence
// CHECK-SAME: ptx.resume_points
func.func @block_fence() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %c4 = arith.constant 4 : i32
  %flag = arith.constant 1024 : i64
  %cell = arith.constant 2048 : i64
  cf.br ^loop(%c0 : i32)
^loop(%i: i32):
  %next = arith.addi %i, %c4 : i32
  ptx.fence relaxed
  %seen = ptx.load weak shared[%i] : i32, i32
  %more = arith.cmpi eq, %seen, %c0 : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}

// The value that is waited for is stored and loaded again.
// CHECK-LABEL: @through_global_memory
// CHECK-SAME: ptx.resume_points
func.func @through_global_memory() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %c4 = arith.constant 4 : i32
  %flag = arith.constant 1024 : i64
  %cell = arith.constant 2048 : i64
  cf.br ^loop(%c0 : i32)
^loop(%i: i32):
  %next = arith.addi %i, %c4 : i32
  %count = ptx.atomic relaxed global[%flag] add %c0 : i64, i32
  ptx.store weak global[%cell], %count : i64, i32
  %seen = ptx.load weak global[%cell] : i64, i32
  %more = arith.cmpi eq, %seen, %c0 : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}

// It decides only whether a constant is stored.
// CHECK-LABEL: @through_a_branch
// CHECK-SAME: ptx.resume_points
func.func @through_a_branch() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %c4 = arith.constant 4 : i32
  %flag = arith.constant 1024 : i64
  %cell = arith.constant 2048 : i64
  cf.br ^loop(%c0 : i32)
^loop(%i: i32):
  %next = arith.addi %i, %c4 : i32
  %count = ptx.load relaxed global[%flag] : i64, i32
  %set = arith.cmpi ne, %count, %c0 : i32
  cf.cond_br %set, ^note, ^look
^note:
  ptx.store weak local[%c0], %c4 : i32, i32
  cf.br ^look
^look:
  %seen = ptx.load weak local[%c0] : i32, i32
  %more = arith.cmpi eq, %seen, %c0 : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}

// This reads data that is already there.
// CHECK-LABEL: @search
// CHECK-NOT: ptx.resume_points
func.func @search() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %c4 = arith.constant 4 : i32
  %flag = arith.constant 1024 : i64
  %cell = arith.constant 2048 : i64
  cf.br ^loop(%c0 : i32)
^loop(%i: i32):
  %next = arith.addi %i, %c4 : i32
  %seen = ptx.load weak shared[%i] : i32, i32
  %more = arith.cmpi eq, %seen, %c0 : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}

// So does this, which its counter ends.
// CHECK-LABEL: @loaded_bound
// CHECK-NOT: ptx.resume_points
func.func @loaded_bound() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %c4 = arith.constant 4 : i32
  %flag = arith.constant 1024 : i64
  %cell = arith.constant 2048 : i64
  cf.br ^loop(%c0 : i32)
^loop(%i: i32):
  %next = arith.addi %i, %c4 : i32
  %end = ptx.load weak global[%flag] : i64, i32
  %more = arith.cmpi slt, %next, %end : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}

// A result that is stored elsewhere is not taken to reach such a bound.
// CHECK-LABEL: @loaded_bound_and_tickets
// CHECK-NOT: ptx.resume_points
func.func @loaded_bound_and_tickets() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 4, chunk = 4>} {
  %c0 = arith.constant 0 : i32
  %c4 = arith.constant 4 : i32
  %bound = arith.constant 1024 : i64
  %tickets = arith.constant 2048 : i64
  cf.br ^loop(%c0 : i32)
^loop(%i: i32):
  %next = arith.addi %i, %c4 : i32
  %ticket = ptx.atomic relaxed shared[%c0] add %c4 : i32, i32
  ptx.store weak global[%tickets], %ticket : i64, i32
  %end = ptx.load weak global[%bound] : i64, i32
  %more = arith.cmpi slt, %next, %end : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}
