// RUN: ptx-opt %s --ptx-unroll=max-growth=40 --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @whole
// CHECK: ptx.store
// CHECK-NOT: ptx.store
func.func @whole() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 32, chunk = 32>, ptx.remarks} {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %n = arith.constant 30 : i32
  cf.br ^loop(%zero : i32)
^loop(%i: i32):
  // expected-remark @below {{not unrolled (.pragma "unroll"): its copies would grow the kernel by over 40 operations}}
  ptx.unroll_hint 0
  ptx.store weak shared[%i], %n : i32, i32
  %next = arith.addi %i, %one : i32
  %more = arith.cmpi ne, %next, %n : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}

// CHECK-LABEL: @huge_factor
// CHECK-COUNT-7: ptx.store
// CHECK-NOT: ptx.store
func.func @huge_factor() attributes {
    ptx.stage = #ptx.stage<gang>, ptx.gang = #ptx.gang<width = 32, chunk = 32>, ptx.remarks} {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %n = ptx.sreg nctaid_x
  cf.br ^loop(%zero : i32)
^loop(%i: i32):
  // expected-remark @below {{unrolled 6 times, with a remainder loop (.pragma "unroll 2000000000"): more copies would grow}}
  ptx.unroll_hint 2000000000
  ptx.store weak shared[%i], %n : i32, i32
  %next = arith.addi %i, %one : i32
  %more = arith.cmpi ne, %next, %n : i32
  cf.cond_br %more, ^loop(%next : i32), ^done
^done:
  return
}
