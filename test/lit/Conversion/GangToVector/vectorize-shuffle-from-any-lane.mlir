// DEFINE: %{cpu} =
// DEFINE: %{run} = ptx-opt %s --ptx-attach-target=cpu=%{cpu} \
// DEFINE:   --ptx-specialize='block=32' --ptx-split-barriers \
// DEFINE:   --ptx-divergence-to-mask --ptx-vectorize | FileCheck %s
// REDEFINE: %{cpu} = x86-64-v4
// RUN: %{run} --check-prefix=AVX512 --implicit-check-not=gather
// REDEFINE: %{cpu} = x86-64-v3
// RUN: %{run} --check-prefix=AVX2 --implicit-check-not=gather
// REDEFINE: %{cpu} = x86-64-v2
// RUN: %{run} --check-prefix=SSE

// Lanes that are known only at run time are picked in registers, where the CPU
// can do that.
// AVX512-COUNT-2: llvm.x86.avx512.vpermi2var.d.512
// AVX2-COUNT-16: llvm.x86.avx2.permd
// SSE: llvm.intr.masked.gather
func.func @any_lane() attributes {ptx.kernel} {
  %all = arith.constant -1 : i32
  %c4 = arith.constant 4 : i32
  %lane = ptx.laneid
  %address = arith.muli %lane, %c4 : i32
  %own = ptx.load weak shared[%address] : i32, i32
  %theirs = ptx.shuffle %own from %own among %all
  ptx.store weak shared[%address], %theirs : i32, i32
  return
}
