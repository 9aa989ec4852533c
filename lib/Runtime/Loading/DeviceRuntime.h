//===- DeviceRuntime.h - What stands in for cudadevrt ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_LOADING_DEVICERUNTIME_H
#define PTXJIT_LIB_RUNTIME_LOADING_DEVICERUNTIME_H

#include <string_view>

namespace ptxjit::runtime {

/// How the name of each function in `kDeviceRuntime` starts.
inline constexpr std::string_view kDeviceRuntimePrefix = "cudaCG";

/// The barrier for a grid, which Numba and CUDA before 12 call rather than
/// inline. A handle is the address that a cooperative launch puts in %envreg1
/// and %envreg2. The blocks add 2^31 in all to its second word, so the top bit
/// flips when the last one arrives.
inline constexpr std::string_view kDeviceRuntime = R"(
.version 7.0
.target sm_70
.address_size 64

.visible .func (.param .b64 result) cudaCGGetIntrinsicHandle(.param .b32 scope)
{
  .reg .b32 %low, %high;
  .reg .b64 %handle;
  mov.b32 %high, %envreg1;
  mov.b32 %low, %envreg2;
  mov.b64 %handle, {%low, %high};
  st.param.b64 [result], %handle;
  ret;
}

.visible .func (.param .b32 result) cudaCGSynchronize(.param .b64 handle, .param .b32 flags)
{
  .reg .pred %p;
  .reg .b32 %x, %y, %z, %step, %before, %now;
  .reg .b64 %handle;
  ld.param.b64 %handle, [handle];
  setp.eq.b64 %p, %handle, 0;
  @%p trap;
  barrier.sync 0;
  mov.v4.b32 {%x, %y, %z, %now}, %tid;
  or.b32 %x, %x, %y;
  or.b32 %x, %x, %z;
  setp.ne.b32 %p, %x, 0;
  @%p bra released;

  // The first block adds what the others, with 1 each, leave.
  mov.v4.b32 {%x, %y, %z, %now}, %nctaid;
  mul.lo.u32 %x, %x, %y;
  mul.lo.u32 %x, %x, %z;
  sub.u32 %step, 0x80000001, %x;
  mov.v4.b32 {%x, %y, %z, %now}, %ctaid;
  or.b32 %x, %x, %y;
  or.b32 %x, %x, %z;
  setp.eq.b32 %p, %x, 0;
  selp.b32 %step, %step, 1, %p;
  atom.release.gpu.add.u32 %before, [%handle+4], %step;
waiting:
  ld.acquire.gpu.b32 %now, [%handle+4];
  xor.b32 %now, %now, %before;
  setp.ge.s32 %p, %now, 0;
  @%p bra waiting;

released:
  barrier.sync 0;
  st.param.b32 [result], 0;
  ret;
}
)";

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_LOADING_DEVICERUNTIME_H
