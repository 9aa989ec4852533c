; InstCombine folds a select into a masked load with the same mask, and puts the
; new load where the select was. lib/JIT/CombineInstructions.cpp prevents that.

; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; CHECK: store
; CHECK: @llvm.masked.load
define <8 x i32> @take(ptr %p, <8 x i1> %m, <8 x i32> %other) {
  %old = call <8 x i32> @llvm.masked.load.v8i32.p0(ptr align 1 %p, <8 x i1> %m, <8 x i32> zeroinitializer)
  store <8 x i32> zeroinitializer, ptr %p
  %r = select <8 x i1> %m, <8 x i32> %old, <8 x i32> %other
  ret <8 x i32> %r
}
