//===- Textures.h - What the functions on arrays and textures share -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CUDA_DRIVER_TEXTURES_TEXTURES_H
#define PTXJIT_LIB_CUDA_DRIVER_TEXTURES_TEXTURES_H

#include "CUDA/Driver/Core/Driver.h"

namespace ptxjit::driver {

/// An array's handle is its address.
inline CUarray toHandle(const std::shared_ptr<Array> &array) {
  return reinterpret_cast<CUarray>(array.get());
}
inline CUmipmappedArray toHandle(const std::shared_ptr<MipmappedArray> &array) {
  return reinterpret_cast<CUmipmappedArray>(array.get());
}

inline TexelFormat toFormat(CUarray_format format, unsigned channels) {
  return {static_cast<ChannelFormat>(format), channels};
}
inline CUarray_format getChannelFormat(TexelFormat format) {
  return static_cast<CUarray_format>(format.channel);
}

/// As `toResult`, but it tells the user which feature is missing.
inline CUresult explain(const Error &error) {
  if (error.code == ErrorCode::NotSupported)
    report(error);
  return toResult(error);
}

} // namespace ptxjit::driver

#endif // PTXJIT_LIB_CUDA_DRIVER_TEXTURES_TEXTURES_H
