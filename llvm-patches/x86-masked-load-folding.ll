; The x86 back end folds a masked load into an instruction with the same mask,
; which can make lanes that are off fault, or give a wrong result.
; lib/Target/X86/PinMaskedLoads.cpp prevents the folding.

; REQUIRES: x86_64
; RUN: llc -mtriple=x86_64 -mcpu=skylake-avx512 < %s | FileCheck %s

; The two-address pass takes the load out again, but not its mask.
; CHECK-LABEL: unfolded:
; CHECK: vmovups (%rdi), %zmm{{[0-9]+$}}
define void @unfolded(ptr %from, ptr %to, <16 x i1> %m, <16 x float> %a, <16 x float> %b) {
  %l = call <16 x float> @llvm.masked.load.v16f32.p0(ptr align 1 %from, <16 x i1> %m, <16 x float> zeroinitializer)
  %f = call <16 x float> @llvm.fma.v16f32(<16 x float> %a, <16 x float> %l, <16 x float> %b)
  %r = select <16 x i1> %m, <16 x float> %f, <16 x float> zeroinitializer
  store volatile <16 x float> %r, ptr %to
  store volatile <16 x float> %a, ptr %to
  store volatile <16 x float> %b, ptr %to
  ret void
}

; A lane that is on reads memory where it should get its neighbour's zero.
; CHECK-LABEL: shuffled:
; CHECK: vpermilps $177, (%rdi), %zmm{{[0-9]+}} {%k1}
define <16 x float> @shuffled(ptr %from, <16 x i1> %m, <16 x float> %old) {
  %l = call <16 x float> @llvm.masked.load.v16f32.p0(ptr align 1 %from, <16 x i1> %m, <16 x float> zeroinitializer)
  %s = shufflevector <16 x float> %l, <16 x float> poison, <16 x i32> <i32 1, i32 0, i32 3, i32 2, i32 5, i32 4, i32 7, i32 6, i32 9, i32 8, i32 11, i32 10, i32 13, i32 12, i32 15, i32 14>
  %r = select <16 x i1> %m, <16 x float> %s, <16 x float> %old
  ret <16 x float> %r
}
