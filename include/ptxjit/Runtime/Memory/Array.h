//===- Array.h - The memory of textures and surfaces ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_RUNTIME_MEMORY_ARRAY_H
#define PTXJIT_RUNTIME_MEMORY_ARRAY_H

#include "ptxjit/ABI/Texture.h"
#include "ptxjit/Runtime/Streams/Stream.h"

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

  /// In texels, with 0 for a dimension that it lacks. The depth of a layered
  /// array counts its layers, and that of a cube its faces.
  Extents extents = {};
  TexelFormat format;
  unsigned flags = 0;
};

/// Texels in a layout of the device's choice. Destroying it waits for the work
/// of its context.
class PTXJIT_API Array {
public:
  static Result<std::shared_ptr<Array>>
  create(const std::shared_ptr<Context> &context, const ArrayShape &shape);
  Array(const Array &) = delete;
  ~Array();

  const ArrayShape &getShape() const { return shape; }
  const abi::TextureLevel &getLayout() const { return layout; }

private:
  Array(const std::shared_ptr<Context> &context, const ArrayShape &shape,
        const abi::TextureLevel &layout);

  std::weak_ptr<Context> context;
  Memory &memory;
  ArrayShape shape;
  abi::TextureLevel layout;
};

/// Arrays of which each is half as large as the one before.
struct PTXJIT_API MipmappedArray {
  /// It has at least one level, and none after the one of a single texel.
  static Result<std::shared_ptr<MipmappedArray>>
  create(const std::shared_ptr<Context> &context, ArrayShape shape,
         unsigned levelCount);

  std::vector<std::shared_ptr<Array>> levels;
};

/// One end of a copy of a box of bytes: an array, or else memory in rows.
struct BoxPlace {
  std::shared_ptr<Array> array = nullptr;
  const void *address = nullptr;
  /// The bytes of a row and the rows of a slice; 0 stands for the box's own.
  size_t pitch = 0;
  size_t height = 0;
  /// The box's corner, in bytes, rows and slices.
  Extents origin = {};
  /// Whether managed memory counts as the host's.
  bool saidToBeHost = false;

  bool operator==(const BoxPlace &) const = default;
};

struct PitchedMemory {
  char *base = nullptr;
  size_t pitch = 0;
};

/// Allocates rows that each start where a texture may.
PTXJIT_API Result<PitchedMemory> allocatePitched(Context &context,
                                                 size_t rowBytes, size_t rows);

} // namespace ptxjit::runtime

#endif // PTXJIT_RUNTIME_MEMORY_ARRAY_H
