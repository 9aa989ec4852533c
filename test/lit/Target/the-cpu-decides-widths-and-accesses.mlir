// REQUIRES: x86_64
// DEFINE: %{compile} = --ptx-pipeline='block=64 width=16 until=vector' | FileCheck %s
// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v2 %{compile} -DLANES=4 --check-prefixes=CHECK,LOOPS
// RUN: ptx-opt %s --ptx-attach-target=cpu=sandybridge %{compile} -DLANES=4 --check-prefixes=CHECK,LOOPS
// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v3 %{compile} -DLANES=8 --check-prefixes=CHECK,GATHER
// RUN: ptx-opt %s --ptx-attach-target=cpu=znver3 %{compile} -DLANES=8 --check-prefixes=CHECK,GATHER
// RUN: ptx-opt %s --ptx-attach-target=cpu=knl %{compile} -DLANES=8 --check-prefixes=CHECK,GATHER
// RUN: ptx-opt %s --ptx-attach-target=cpu=x86-64-v4 %{compile} -DLANES=16 --check-prefixes=CHECK,BOTH
// RUN: ptx-opt %s --ptx-attach-target=cpu=sapphirerapids %{compile} -DLANES=16 --check-prefixes=CHECK,BOTH
// RUN: ptx-opt %s --ptx-attach-target=cpu=znver5 %{compile} -DLANES=16 --check-prefixes=CHECK,BOTH
// RUN: not ptx-opt %s --ptx-attach-target=cpu=i386 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// CHECK: #ptx.gang<width = 16, chunk = [[LANES]]>
// LOOPS-NOT: {{gather|scatter}}
// GATHER: llvm.intr.masked.gather
// GATHER-NOT: scatter
// BOTH: llvm.intr.masked.gather
// BOTH: llvm.intr.masked.scatter
// UNKNOWN: error: 'i386' is not a CPU that LLVM knows for x86_64
func.func @chase() attributes {ptx.kernel} {
  %eight = arith.constant 8 : i32
  %thread = ptx.threadid
  %slot = arith.muli %thread, %eight : i32
  %pointer = ptx.load weak shared [%slot] : i32, i64
  %next = ptx.load weak global [%pointer] : i64, i64
  ptx.store weak global [%next], %thread : i64, i32
  return
}
