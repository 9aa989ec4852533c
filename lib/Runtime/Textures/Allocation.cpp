//===- Allocation.cpp - Allocating texels in a context --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Textures/Allocation.h"

#include "Runtime/Support/MakeError.h"
#include "ptxjit/Runtime/Settings/TextureLimits.h"

#include "llvm/Support/MathExtras.h"

namespace ptxjit::runtime {

Result<std::shared_ptr<Array>>
createArray(const std::shared_ptr<Context> &context, const ArrayShape &shape) {
  Result<std::unique_ptr<Array>> array = Array::create(
      context->getHost().getMemory(), context->getDevice().getLimits(), shape);
  if (!array)
    return array.takeError();
  auto destroy = [user = std::weak_ptr(context)](Array *unused) {
    if (std::shared_ptr<Context> alive = user.lock())
      (void)alive->synchronize();
    delete unused;
  };
  return std::shared_ptr<Array>(array->release(), destroy);
}

Result<std::shared_ptr<MipmappedArray>>
MipmappedArray::create(const std::shared_ptr<Context> &context,
                       ArrayShape shape, unsigned levelCount) {
  std::span<size_t> shrinking(shape.extents.data(), shape.hasLayers() ? 2 : 3);
  if (*llvm::max_element(shrinking) > kTextureLimits.layerSide)
    return makeError(ErrorCode::InvalidValue,
                     "a mipmap has at most {0} texels a side",
                     kTextureLimits.layerSide);
  auto result = std::make_shared<MipmappedArray>();
  while (true) {
    Result<std::shared_ptr<Array>> level = createArray(context, shape);
    if (!level)
      return level.takeError();
    result->levels.push_back(std::move(*level));
    if (result->levels.size() >= levelCount ||
        *llvm::max_element(shrinking) == 1)
      return result;
    for (size_t &extent : shrinking)
      if (extent > 1)
        extent /= 2;
  }
}

Result<PitchedMemory> allocatePitched(Context &context, size_t rowBytes,
                                      size_t rows) {
  // As on a GPU, for programs that have come to rely on it.
  constexpr size_t kRowAlignment = 512;
  if (rowBytes == 0 || rows == 0 || rowBytes > SIZE_MAX - kRowAlignment)
    return makeError(ErrorCode::InvalidValue,
                     "cannot allocate {0} rows of {1} bytes", rows, rowBytes);
  size_t pitch = llvm::alignTo(rowBytes, kRowAlignment);
  Result<char *> base = context.allocate(llvm::SaturatingMultiply(pitch, rows));
  if (!base)
    return base.takeError();
  return PitchedMemory{*base, pitch};
}

} // namespace ptxjit::runtime
