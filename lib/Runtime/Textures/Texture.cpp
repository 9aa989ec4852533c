//===- Texture.cpp - Texture and surface objects and references -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Textures/Texture.h"

#include "Runtime/Kernels/MemoryFacts.h"
#include "Runtime/Support/MakeError.h"
#include "ptxjit/Runtime/Settings/TextureLimits.h"

#include "llvm/ADT/APFloat.h"

#include <bit>
#include <cmath>
#include <cstring>

namespace ptxjit::runtime {

using abi::TextureDescriptor;
using abi::TextureKind;
using Kind = TextureResource::Kind;

static Error invalid(const char *message) {
  return {ErrorCode::InvalidValue, message};
}

static Error unsupported(const char *what) {
  return makeError(ErrorCode::NotSupported, "{0} is not supported", what);
}

static void describeFormat(TexelFormat format, TextureDescriptor &result) {
  result.channels = format.channels;
  result.channelKind = format.getKind();
  result.channelShift = std::countr_zero(format.getChannelBytes());
  result.texelShift = std::countr_zero(format.getBytes());
}

static Error describeArrays(std::span<const std::shared_ptr<Array>> levels,
                            const Sampling &sampling,
                            TextureDescriptor &result) {
  if (levels.empty() || !levels.front())
    return invalid("the resource has no array");
  const ArrayShape &shape = levels.front()->getShape();
  describeFormat(shape.format, result);
  result.levelCount = levels.size();
  bool isCube = shape.flags & ArrayShape::Cube;
  if (shape.flags & ArrayShape::Layered)
    result.layers = shape.extents[2] / (isCube ? abi::kCubeFaces : 1);

  bool isTexture = result.kind == TextureKind::Texture;
  for (auto [layout, level] : llvm::zip(result.levels, levels)) {
    layout = level->getLayout();
    auto &[height, depth] = layout.reportedExtents;
    height = shape.extents[1] || isTexture ? layout.extents[1] : 0;
    depth = shape.extents[2] ? layout.extents[2] : 0;
    if (isCube && isTexture)
      depth = result.layers;
    // Layers of rows count as the rows of an image.
    if (result.layers && !shape.extents[1])
      height = std::exchange(depth, 0);
  }
  if (isCube && (sampling.flags & Sampling::SeamlessCube)) {
    if (sampling.filter == Sampling::Filter::Linear)
      return unsupported("linear filtering of a seamless cube map");
    llvm::fill(result.addressModes, abi::AddressMode::Clamp);
  }
  return Error::success();
}

static Error describeMemory(const TextureResource &resource,
                            const DeviceLimits &device,
                            TextureDescriptor &result) {
  if (Error error = resource.format.check())
    return error;
  if (!resource.address ||
      reinterpret_cast<uintptr_t>(resource.address) % Memory::kAlignment != 0)
    return invalid("a texture's address is null or not aligned");
  const auto &limits = kTextureLimits;
  result.isBuffer = resource.kind == Kind::Linear;
  size_t width = result.isBuffer ? resource.bytes / resource.format.getBytes()
                                 : resource.width;
  size_t height = result.isBuffer ? 1 : resource.height;
  size_t pitch = result.isBuffer ? 0 : resource.pitch;
  if (width >
          (result.isBuffer ? device.linearTexture1D : device.texture2D[0]) ||
      height > limits.pitchedHeight || pitch > limits.pitchBytes ||
      pitch % limits.pitchAlignment != 0)
    return invalid("a texture is too large, or its pitch is not aligned");
  if (width == 0 || height == 0)
    return Error::success();
  describeFormat(resource.format, result);
  result.levels[0] = {
      static_cast<char *>(resource.address),
      {static_cast<uint32_t>(width), static_cast<uint32_t>(height), 1},
      static_cast<uint32_t>(pitch),
      {result.isBuffer ? 0 : static_cast<uint32_t>(height), 0}};
  return Error::success();
}

static Error describeResource(const TextureState &state,
                              const DeviceLimits &device,
                              TextureDescriptor &result) {
  const TextureResource &resource = state.resource;
  if (result.kind == TextureKind::Surface && resource.kind != Kind::Array)
    return invalid("a surface needs an array");
  switch (resource.kind) {
  case Kind::Array:
    return describeArrays({&resource.array, 1}, state.sampling, result);
  case Kind::Mipmap:
    if (!resource.mipmap)
      return invalid("the resource has no mipmapped array");
    if (state.sampling.maxAnisotropy > 1)
      return unsupported("anisotropic filtering");
    result.normalizedCoordinates = true;
    return describeArrays(resource.mipmap->levels, state.sampling, result);
  case Kind::Linear:
  case Kind::Pitched:
    return describeMemory(resource, device, result);
  case Kind::None:
    return resource.format.check();
  }
  return invalid("the kind of resource is unknown");
}

static float clampNumber(float value, float least, float most) {
  return std::isnan(value) ? 0 : std::clamp(value, least, most);
}

/// A border colour is stored as a texel is. For an integer texture, its bits
/// are the integer.
static uint32_t encodeBorder(float color, const TextureDescriptor &texture) {
  unsigned bits = 8 << texture.channelShift;
  if (texture.normalizedValues) {
    bool isSigned = texture.channelKind == abi::ChannelKind::Signed;
    // A GPU cuts the magnitude to four more bits, and rounds a tie down.
    int precision = static_cast<int>(bits) - isSigned + 4;
    double cut = std::trunc(
        std::ldexp(clampNumber(color, isSigned ? -1 : 0, 1), precision));
    double scaled =
        std::ldexp(cut, -precision) * llvm::maxUIntN(bits - isSigned);
    return std::lrint(std::copysign(std::ceil(std::abs(scaled) - 0.5), scaled));
  }
  if (texture.channelKind != abi::ChannelKind::Float || bits == 32)
    return std::bit_cast<uint32_t>(color);
  llvm::APFloat half(color);
  bool losesInfo = false;
  half.convert(llvm::APFloat::IEEEhalf(), llvm::RoundingMode::TowardZero,
               &losesInfo);
  return half.bitcastToAPInt().getZExtValue();
}

/// A GPU keeps more bits of a coordinate for a larger texture.
static float getCoordinateSteps(const abi::TextureLevel &level) {
  uint32_t side = *llvm::max_element(level.extents);
  return 1 << (21 + (side > 8192) + (side > 65536));
}

/// Completes a descriptor that has its resource.
static void describeSampling(const Sampling &sampling,
                             TextureDescriptor &result) {
  bool isFloat = result.channelKind == abi::ChannelKind::Float;
  result.normalizedValues = !isFloat && result.channelShift < 2 &&
                            !(sampling.flags & Sampling::ReadAsInteger);
  result.filtersTexels = sampling.filter == Sampling::Filter::Linear;
  result.filtersLevels =
      result.levelCount > 1 && sampling.levelFilter == Sampling::Filter::Linear;
  if (sampling.flags & Sampling::NormalizedCoordinates)
    result.normalizedCoordinates = true;
  result.coordinateSteps = getCoordinateSteps(result.levels[0]);
  for (auto [bits, color] : llvm::zip(result.border, sampling.border))
    bits = encodeBorder(color, result);

  auto toFixed = [](float level, float least, float most) -> int32_t {
    return std::ldexp(clampNumber(level, least, most), abi::kFilterBits);
  };
  constexpr float kMaxBias = abi::kMaxTextureLevels;
  result.levelBias = toFixed(sampling.levelBias, -kMaxBias, kMaxBias);
  result.minLevel = toFixed(sampling.minLevel, 0, result.levelCount - 1);
  result.maxLevel = toFixed(sampling.maxLevel, 0, result.levelCount - 1);
}

static Error checkSampling(const Sampling &sampling) {
  constexpr unsigned kKnownFlags =
      Sampling::ReadAsInteger | Sampling::NormalizedCoordinates |
      Sampling::SRGB | Sampling::ExactTrilinear | Sampling::SeamlessCube;
  if (*llvm::max_element(sampling.addressModes) > abi::AddressMode::Border ||
      std::max(sampling.filter, sampling.levelFilter) >
          Sampling::Filter::Linear ||
      (sampling.flags & ~kKnownFlags))
    return invalid("a texture's address mode, filter or flag is unknown");
  if (sampling.flags & Sampling::SRGB)
    return unsupported("reading a texture as sRGB");
  return Error::success();
}

static Result<TextureDescriptor> describe(TextureKind kind,
                                          const TextureState &state,
                                          const DeviceLimits &device) {
  TextureDescriptor result;
  result.kind = kind;
  llvm::copy(state.sampling.addressModes, result.addressModes);
  if (Error error = checkSampling(state.sampling))
    return error;
  if (Error error = describeResource(state, device, result))
    return error;
  describeSampling(state.sampling, result);
  // No level is larger than the first.
  const abi::TextureLevel &level = result.levels[0];
  result.isLarge =
      (uint64_t{level.pitch} * level.extents[1] * level.extents[2]) +
          (uint64_t{level.extents[0]} << result.texelShift) >
      INT32_MAX;
  return result;
}

Result<std::shared_ptr<TextureObject>>
TextureObject::create(const std::shared_ptr<Context> &context, TextureKind kind,
                      TextureState state) {
  if (state.resource.kind == Kind::None)
    return invalid("an object needs a resource");
  Result<TextureDescriptor> descriptor =
      describe(kind, state, context->getDevice().getLimits());
  if (!descriptor)
    return descriptor.takeError();
  std::shared_ptr<TextureObject> object(new TextureObject);
  object->context = context;
  object->state = std::move(state);
  object->descriptor = publishDescriptor(*descriptor);
  return object;
}

TextureObject::~TextureObject() {
  if (std::shared_ptr<Context> alive = context.lock())
    alive->keepForPendingWork(descriptor);
}

Result<std::shared_ptr<TextureReference>>
TextureReference::create(const std::shared_ptr<Context> &context,
                         Module &module, TextureKind kind,
                         std::string_view name) {
  const ModuleInfo &info = module.getProgram().getInfo();
  auto found = llvm::find_if(info.references, [&](const ReferenceInfo &each) {
    return each.name == name && each.kind == kind;
  });
  if (found == info.references.end())
    return makeError(
        ErrorCode::NotFound, "{0} has no {1} reference '{2}'", info.name,
        kind == TextureKind::Surface ? "surface" : "texture", name);
  std::shared_ptr<TextureReference> reference(new TextureReference);
  reference->context = context;
  reference->module = module.shared_from_this();
  reference->kind = kind;
  reference->variable = module.getWindow(Segment::Global) + found->offset;
  return reference;
}

TextureState TextureReference::getState() const {
  std::scoped_lock lock(mutex);
  return state;
}

Error TextureReference::update(
    const std::function<void(TextureState &)> &change) {
  std::scoped_lock lock(mutex);
  TextureState next = state;
  change(next);
  Result<TextureDescriptor> descriptor =
      describe(kind, next, module->getDevice().getLimits());
  if (!descriptor)
    return descriptor.takeError();
  if (kind == TextureKind::Surface &&
      !(next.resource.array->getShape().flags & ArrayShape::Surface))
    return invalid("the array was not created for surfaces");
  if (std::shared_ptr<Context> alive = context.lock())
    if (Error error = alive->synchronize())
      return error;
  std::memcpy(variable, &*descriptor, sizeof(TextureDescriptor));
  state = std::move(next);
  return Error::success();
}

Error TextureReference::bindLinear(void *address, size_t bytes,
                                   size_t *offset) {
  size_t excess = 0;
  if (offset)
    *offset = excess =
        reinterpret_cast<uintptr_t>(address) % Memory::kAlignment;
  return update([&](TextureState &next) {
    next.resource = {.kind = address ? Kind::Linear : Kind::None,
                     .address = static_cast<char *>(address) - excess,
                     .format = next.resource.format,
                     .bytes = llvm::SaturatingAdd(bytes, excess)};
  });
}

} // namespace ptxjit::runtime
