//===- Texture.h - What texture instructions read -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A texture, sampler or surface handle is the host address of a descriptor.
// The runtime owns that of an object; a reference is a global variable that
// holds one.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_ABI_TEXTURE_H
#define PTXJIT_ABI_TEXTURE_H

#include <array>
#include <cstddef>
#include <cstdint>

namespace ptxjit::abi {

/// The values are unlikely ones, since `istypep` may be given any address.
enum class TextureKind : uint32_t { Texture = 0x7e5c0de1, Sampler, Surface };

/// In the order of CUDA's enumeration.
enum class AddressMode : uint32_t { Wrap, Clamp, Mirror, Border };

enum class ChannelKind : uint32_t { Unsigned, Signed, Float };

inline constexpr unsigned kMaxTextureChannels = 4;
inline constexpr unsigned kMaxTextureLevels = 16;
inline constexpr unsigned kCubeFaces = 6;

/// Filter weights and levels of detail are in fixed point, with this many bits
/// after the point.
inline constexpr unsigned kFilterBits = 8;

struct TextureLevel {
  /// Aligned to the size of a texel, and to 4 bytes at least. So is `pitch`.
  char *data = nullptr;
  /// The third counts slices, layers or faces.
  uint32_t extents[3] = {1, 1, 1};
  /// From row to row. One slice follows another without a gap.
  uint32_t pitch = 0;
  /// What a query of the height and of the depth gives.
  uint32_t reportedExtents[2] = {};
};

/// A `uint32_t` that is described as a condition is 0 or 1.
struct TextureDescriptor {
  TextureKind kind = TextureKind::Texture;

  // The sampler, which is all that a `.samplerref` has.
  AddressMode addressModes[3] = {AddressMode::Clamp, AddressMode::Clamp,
                                 AddressMode::Clamp};
  /// Whether it interpolates between texels, and between levels.
  uint32_t filtersTexels = 0;
  uint32_t filtersLevels = 0;
  /// Whether it overrides the texture's `normalizedCoordinates`.
  uint32_t forcesUnnormalized = 0;

  /// Whether coordinates go from 0 to 1, rather than count texels.
  uint32_t normalizedCoordinates = 0;
  /// Such a coordinate is cut to a multiple of one over this power of two.
  float coordinateSteps = 0;
  /// In fixed point. The limits name levels that exist.
  int32_t levelBias = 0;
  int32_t minLevel = 0;
  int32_t maxLevel = 0;

  /// 0 while nothing is bound.
  uint32_t channels = 0;
  ChannelKind channelKind = ChannelKind::Unsigned;
  /// The logarithms of the sizes in bytes.
  uint32_t channelShift = 0;
  uint32_t texelShift = 0;
  /// Whether integers are read as fractions of their largest value.
  uint32_t normalizedValues = 0;
  /// Whether it is linear memory of one dimension.
  uint32_t isBuffer = 0;
  uint32_t levelCount = 1;
  /// Whether some level has 2 GB or more.
  uint32_t isLarge = 0;

  // The rest is no part of its `TextureFormat`.
  /// Each as a channel's bits.
  uint32_t border[kMaxTextureChannels] = {};
  /// Of a layered array; else 0. A cube is one layer.
  uint32_t layers = 0;
  TextureLevel levels[kMaxTextureLevels];
};

/// The first words of a descriptor, which decide what code reads the texture.
using TextureFormat =
    std::array<int32_t, offsetof(TextureDescriptor, border) / sizeof(int32_t)>;

} // namespace ptxjit::abi

#endif // PTXJIT_ABI_TEXTURE_H
