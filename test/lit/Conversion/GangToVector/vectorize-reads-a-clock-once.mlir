// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v4 \
// RUN:   --ptx-specialize='block=32 width=32' --ptx-split-barriers \
// RUN:   --ptx-divergence-to-mask --ptx-vectorize | FileCheck %s

// All lanes get one reading, whereas each allocates for itself.
// CHECK: %[[TIME:.*]] = llvm.call @ptxjit_host_clock
// CHECK-NEXT: vector.broadcast %[[TIME]]
// CHECK: llvm.call @ptxjit_host_malloc
// CHECK-NOT: vector.broadcast
// CHECK: llvm.call @ptxjit_host_malloc
func.func @clock() attributes {ptx.kernel} {
  %time = ptx.host_call "clock"()
  %memory = ptx.host_call "malloc"(%time)
  return
}
