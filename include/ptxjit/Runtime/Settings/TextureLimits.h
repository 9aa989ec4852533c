//===- TextureLimits.h - How large arrays and textures may be -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_RUNTIME_SETTINGS_TEXTURELIMITS_H
#define PTXJIT_RUNTIME_SETTINGS_TEXTURELIMITS_H

#include <cstddef>

namespace ptxjit::runtime {

/// In texels, unless a name says otherwise. `DeviceLimits` has those that
/// depend on the device.
inline constexpr struct {
  /// Also of cubes, of mipmaps, and of arrays for `tld4`.
  size_t layerSide = 32768;
  size_t layers = 2048;
  size_t cubeFaces = layers / 6 * 6;
  size_t pitchedHeight = 65000;
  size_t pitchBytes = 2097120;
  size_t pitchAlignment = 32;
} kTextureLimits;

} // namespace ptxjit::runtime

#endif // PTXJIT_RUNTIME_SETTINGS_TEXTURELIMITS_H
