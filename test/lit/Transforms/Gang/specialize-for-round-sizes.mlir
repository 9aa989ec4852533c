// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v4 --ptx-specialize='block=64 width=16' \
// RUN:   --ptx-split-barriers --ptx-divergence-to-mask \
// RUN:   | FileCheck %s --check-prefix=ROUND
// RUN: sed 's/multiples = .16./multiples = [8]/' %s | ptx-opt --ptx-attach-target=cpu=x86-64-v4 \
// RUN:   --ptx-specialize='block=64 width=16' --ptx-split-barriers --ptx-divergence-to-mask \
// RUN:   | FileCheck %s --check-prefix=ODD

// `tid < n` needs no mask if whole gangs pass or fail it.
// ROUND: ptx.store weak shared[%{{[0-9]+}}], %{{[0-9]+}} : i32, i32
// ODD:   ptx.store weak shared[%{{[0-9]+}}], %{{[0-9]+}} if
func.func @guarded() attributes {
    ptx.known_params = #ptx.known_params<multiples = [16], values = []>, ptx.kernel} {
  %c0 = arith.constant 0 : i32
  %n = ptx.load weak param[%c0] : i32, i32
  %tid = ptx.sreg tid_x
  %inside = arith.cmpi slt, %tid, %n : i32
  cf.cond_br %inside, ^store, ^done
^store:
  ptx.store weak shared[%tid], %tid : i32, i32
  cf.br ^done
^done:
  return
}
