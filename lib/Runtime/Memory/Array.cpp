//===- Array.cpp - The memory of textures and surfaces --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Memory/Array.h"

#include "Runtime/Support/MakeError.h"
#include "ptxjit/Runtime/Settings/TextureLimits.h"

#include "llvm/Support/MathExtras.h"

namespace ptxjit::runtime {

unsigned TexelFormat::getChannelBytes() const {
  using enum ChannelFormat;
  switch (channel) {
  case U8:
  case S8:
    return 1;
  case U16:
  case S16:
  case F16:
    return 2;
  case U32:
  case S32:
  case F32:
    return 4;
  }
  return 0;
}

abi::ChannelKind TexelFormat::getKind() const {
  using enum ChannelFormat;
  if (channel == F16 || channel == F32)
    return abi::ChannelKind::Float;
  return channel == S8 || channel == S16 || channel == S32
             ? abi::ChannelKind::Signed
             : abi::ChannelKind::Unsigned;
}

Error TexelFormat::check() const {
  if (getChannelBytes() == 0)
    return makeError(ErrorCode::InvalidValue,
                     "the channel format {0:x} is unknown or not supported",
                     static_cast<uint32_t>(channel));
  if (!llvm::isPowerOf2_32(channels) || channels > abi::kMaxTextureChannels)
    return makeError(ErrorCode::InvalidValue,
                     "a texel has 1, 2 or 4 channels, not {0}", channels);
  return Error::success();
}

static bool isValid(const ArrayShape &shape, const DeviceLimits &device) {
  auto [width, height, depth] = shape.extents;
  const auto &limits = kTextureLimits;
  size_t side = std::max(width, height);
  if (width == 0 || shape.flags >= 2 * ArrayShape::Gather)
    return false;
  if (shape.flags & ArrayShape::Gather)
    return !shape.hasLayers() && height && !depth && side <= limits.layerSide;
  if ((shape.flags & ArrayShape::Cube) &&
      (width != height || depth % abi::kCubeFaces != 0 ||
       (depth > abi::kCubeFaces && !(shape.flags & ArrayShape::Layered))))
    return false;
  if (shape.hasLayers())
    return depth && depth <= limits.layers && side <= limits.layerSide;
  if (depth)
    return height && std::max(side, depth) <= device.texture3D;
  if (height)
    return width <= device.texture2D[0] && height <= device.texture2D[1];
  if ((shape.flags & ArrayShape::Surface) && width > limits.layerSide)
    return false;
  return width <= device.texture1D;
}

static Error checkShape(const ArrayShape &shape, const DeviceLimits &device) {
  if (isValid(shape, device))
    return shape.format.check();
  return makeError(ErrorCode::InvalidValue,
                   "no array has the extents ({0},{1},{2}) and the flags {3:x}",
                   shape.extents[0], shape.extents[1], shape.extents[2],
                   shape.flags);
}

Result<std::unique_ptr<Array>> Array::create(Memory &memory,
                                             const DeviceLimits &limits,
                                             const ArrayShape &shape) {
  if (Error error = checkShape(shape, limits))
    return error;
  abi::TextureLevel layout;
  for (auto [extent, given] : llvm::zip(layout.extents, shape.extents))
    extent = std::max<size_t>(given, 1);
  auto [width, height, depth] = layout.extents;
  layout.pitch = llvm::alignTo(width * shape.format.getBytes(),
                               kTextureLimits.pitchAlignment);
  Result<char *> data =
      memory.allocate(size_t{layout.pitch} * height * depth, MemoryKind::Device,
                      /*owner=*/nullptr);
  if (!data)
    return data.takeError();
  layout.data = *data;
  return std::unique_ptr<Array>(new Array(memory, shape, layout));
}

Array::~Array() { (void)memory.free(layout.data); }

} // namespace ptxjit::runtime
