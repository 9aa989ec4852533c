// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v4 --ptx-specialize='block=64 width=16' \
// RUN:   --ptx-version-blocks \
// RUN:   | FileCheck %s

// The others differ from this one, which gets a copy, in one thing each.
// CHECK-LABEL: @bounded
// CHECK: weights
func.func @bounded() attributes {ptx.kernel} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c8 = arith.constant 8 : i32
  %n = ptx.load weak param[%c0] : i32, i32
  %tid = ptx.sreg tid_x
  %block = ptx.sreg ctaid_x
  %i = arith.addi %block, %tid : i32
  cf.br ^loop(%c0 : i32)
^loop(%k: i32):
  %inside = arith.cmpi slt, %i, %n : i32
  ptx.store weak shared[%tid], %k if %inside : i32, i32
  %next = arith.addi %k, %c1 : i32
  %more = arith.cmpi slt, %next, %c8 : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}

// Memory may change after the block has chosen its version.
// CHECK-LABEL: @loaded_limit
// CHECK-NOT: weights
func.func @loaded_limit() attributes {ptx.kernel} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c8 = arith.constant 8 : i32
  %n = ptx.load weak param[%c0] : i32, i32
  %tid = ptx.sreg tid_x
  %block = ptx.sreg ctaid_x
  %i = arith.addi %block, %tid : i32
  cf.br ^loop(%c0 : i32)
^loop(%k: i32):
  %limit = ptx.load weak shared[%c0] : i32, i32
  %inside = arith.cmpi slt, %i, %limit : i32
  ptx.store weak shared[%tid], %k if %inside : i32, i32
  %next = arith.addi %k, %c1 : i32
  %more = arith.cmpi slt, %next, %c8 : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}

// The block cannot know this when it starts.
// CHECK-LABEL: @loaded_index
// CHECK-NOT: weights
func.func @loaded_index() attributes {ptx.kernel} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c8 = arith.constant 8 : i32
  %n = ptx.load weak param[%c0] : i32, i32
  %tid = ptx.sreg tid_x
  %block = ptx.sreg ctaid_x
  %i = arith.addi %block, %tid : i32
  cf.br ^loop(%c0 : i32)
^loop(%k: i32):
  %offset = ptx.load weak shared[%tid] : i32, i32
  %index = arith.addi %i, %offset : i32
  %inside = arith.cmpi slt, %index, %n : i32
  ptx.store weak shared[%tid], %k if %inside : i32, i32
  %next = arith.addi %k, %c1 : i32
  %more = arith.cmpi slt, %next, %c8 : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}

// The ends of a range say nothing of what lies between.
// CHECK-LABEL: @scrambled_index
// CHECK-NOT: weights
func.func @scrambled_index() attributes {ptx.kernel} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c8 = arith.constant 8 : i32
  %n = ptx.load weak param[%c0] : i32, i32
  %tid = ptx.sreg tid_x
  %block = ptx.sreg ctaid_x
  %i = arith.addi %block, %tid : i32
  cf.br ^loop(%c0 : i32)
^loop(%k: i32):
  %index = arith.xori %i, %n : i32
  %inside = arith.cmpi slt, %index, %n : i32
  ptx.store weak shared[%tid], %k if %inside : i32, i32
  %next = arith.addi %k, %c1 : i32
  %more = arith.cmpi slt, %next, %c8 : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}
