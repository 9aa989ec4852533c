//===- WarmUp.cpp - Starting the compiler before it is needed -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The first compilation of a process takes some milliseconds more than others,
// to page LLVM in and to build its tables. A program mostly allocates and
// copies before its first launch, and an idle core can do that work meanwhile.
//
//===----------------------------------------------------------------------===//

#include "Runtime/Support/HostLimits.h"
#include "Runtime/Threads/Background.h"
#include "ptxjit/JIT/KernelCache.h"
#include "ptxjit/Runtime/Devices/Device.h"

namespace ptxjit::runtime {

static constexpr const char *kTypicalKernel = R"(
.version 7.0 .target sm_80 .address_size 64
.entry k(.param .u64 data, .param .u32 count) {
  .reg .pred p;
  .reg .u32 i, n;
  .reg .u64 at;
  .reg .f32 x;
  mov.u32 i, %tid.x;
  ld.param.u32 n, [count];
next:
  ld.param.u64 at, [data];
  mad.wide.s32 at, i, 4, at;
  ld.global.f32 x, [at];
  fma.rn.f32 x, x, x, x;
  st.global.f32 [at], x;
  add.u32 i, i, 64;
  setp.lt.s32 p, i, n;
  @p bra next;
  bar.sync 0;
})";

void Device::warmUp() const {
  if (std::min(getWorkerCount(), getUsableCores()) < 2 ||
      options.compile.debug || !isCacheEmpty(options.cache))
    return;
  startInBackground([cpu = options.compile.cpu] {
    CompileOptions quick;
    quick.optLevel = 0;
    quick.cpu = cpu;
    ParsedModule module = llvm::cantFail(parseModule(kTypicalKernel, ""));
    llvm::consumeError(
        compileKernel({module, module.info.kernels.front(), {64, 1, 1}, quick})
            .takeError());
  });
}

} // namespace ptxjit::runtime
