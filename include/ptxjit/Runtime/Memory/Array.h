//===- Array.h - The memory of textures and surfaces ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_RUNTIME_MEMORY_ARRAY_H
#define PTXJIT_RUNTIME_MEMORY_ARRAY_H

#include "ptxjit/ABI/Texture.h"
#include "ptxjit/Runtime/Memory/Memory.h"
#include "ptxjit/Runtime/Settings/DeviceLimits.h"

namespace ptxjit::runtime {

/// A width, a height and a depth, or a position in those terms.
using Extents = std::array<size_t, 3>;

/// The numbers are the Driver API's.
enum class ChannelFormat : uint32_t {
  U8 = 0x01,
  U16 = 0x02,
  U32 = 0x03,
  S8 = 0x08,
  S16 = 0x09,
  S32 = 0x0a,
  F16 = 0x10,
  F32 = 0x20
};

struct PTXJIT_API TexelFormat {
  ChannelFormat channel = ChannelFormat::F32;
  unsigned channels = 1;

  Error check() const;
  abi::ChannelKind getKind() const;
  /// 0 for a format that is not listed.
  unsigned getChannelBytes() const;
  unsigned getBytes() const { return getChannelBytes() * channels; }
};

struct ArrayShape {
  /// The numbers are CUDA's, which its driver and runtime APIs share.
  enum Flags : uint8_t { Layered = 1, Surface = 2, Cube = 4, Gather = 8 };

  bool hasLayers() const { return flags & (Layered | Cube); }

  /// In texels, with 0 for a dimension that it lacks. The depth of a layered
  /// array counts its layers, and that of a cube its faces.
  Extents extents = {};
  TexelFormat format;
  unsigned flags = 0;
};

/// Texels in a layout of the device's choice.
class PTXJIT_API Array {
public:
  static Result<std::unique_ptr<Array>>
  create(Memory &memory, const DeviceLimits &limits, const ArrayShape &shape);
  Array(const Array &) = delete;
  ~Array();

  const ArrayShape &getShape() const { return shape; }
  const abi::TextureLevel &getLayout() const { return layout; }

private:
  Array(Memory &memory, const ArrayShape &shape,
        const abi::TextureLevel &layout)
      : memory(memory), shape(shape), layout(layout) {}

  Memory &memory;
  ArrayShape shape;
  abi::TextureLevel layout;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_RUNTIME_MEMORY_ARRAY_H
