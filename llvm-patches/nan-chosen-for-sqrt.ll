; Instruction selection drops a choice between a square root and a NaN for
; negative operands, although the root's own NaN has other bits.
; lib/Conversion/Math/Clamps.cpp puts a fence behind the root.

; REQUIRES: x86_64
; RUN: llc -mtriple=x86_64 -mcpu=skylake-avx512 < %s | FileCheck %s

; CHECK: vsqrtps
; CHECK-NEXT: retq
define <8 x float> @root(<8 x float> %x) {
  %root = call <8 x float> @llvm.sqrt.v8f32(<8 x float> %x)
  %negative = fcmp ult <8 x float> %x, zeroinitializer
  %result = select <8 x i1> %negative, <8 x float> splat (float 0x7FFFFFFFE0000000), <8 x float> %root
  ret <8 x float> %result
}
