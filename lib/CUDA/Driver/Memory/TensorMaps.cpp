//===- TensorMaps.cpp - Describing tensors for copies ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CUDA/Driver/Core/Driver.h"
#include "ptxjit/ABI/Bulk.h"

#include <cstring>

using namespace ptxjit;
using namespace ptxjit::driver;
using abi::ElementType;
using abi::TensorMap;

static constexpr uint32_t kMaxBox = 256, kMaxStep = 8, kMaxPixels = 1024;
static constexpr uint64_t kMaxBoxBytes = 228 << 10;
static constexpr uint64_t kMaxExtent = uint64_t{1} << 32;
static constexpr uint64_t kStrideLimit = uint64_t{1} << 40;

/// In the order of `CUtensorMapDataType`.
static constexpr ElementType kTypes[] = {
    ElementType::U8,     ElementType::U16,    ElementType::U32,
    ElementType::S32,    ElementType::U64,    ElementType::S64,
    ElementType::F16,    ElementType::F32,    ElementType::F64,
    ElementType::BF16,   ElementType::F32Ftz, ElementType::TF32,
    ElementType::TF32Ftz};

namespace {
/// The arguments that both kinds of map take.
struct Tensor {
  unsigned type, rank;
  void *address;
  const uint64_t *extents, *strides;
  const uint32_t *steps;
  unsigned interleave, swizzle, promotion, fill;
};
} // namespace

/// What the tensor's address and strides are multiples of.
static unsigned getAlignment(const TensorMap &map) {
  return std::max(map.getUnitBytes(), abi::kPieceBytes);
}

static bool setAddress(TensorMap &map, void *address) {
  map.address = reinterpret_cast<uintptr_t>(address);
  return map.address % getAlignment(map) == 0;
}

/// Fills in all but the box. Like the functions below, it says whether the
/// arguments are valid.
static bool describe(TensorMap &map, const Tensor &tensor) {
  if (tensor.type >= std::size(kTypes) || tensor.rank > TensorMap::kMaxRank ||
      tensor.rank < (tensor.interleave ? 3 : 1) ||
      tensor.interleave > TensorMap::kLastInterleave ||
      tensor.swizzle > TensorMap::kLastSwizzle ||
      tensor.promotion > CU_TENSOR_MAP_L2_PROMOTION_L2_256B ||
      tensor.fill > unsigned{abi::isFloat(kTypes[tensor.type])} ||
      !tensor.extents || !tensor.steps || (!tensor.strides && tensor.rank > 1))
    return false;
  map.type = kTypes[tensor.type];
  map.lastAxis = tensor.rank - 1;
  map.interleave = tensor.interleave;
  map.swizzle = tensor.swizzle;
  map.fillsWithNaN = tensor.fill;
  for (unsigned axis = 0; axis < tensor.rank; ++axis) {
    if (tensor.extents[axis] - 1 >= kMaxExtent ||
        tensor.steps[axis] - 1 >= kMaxStep)
      return false;
    map.lastIndex[axis] = tensor.extents[axis] - 1;
    map.skips[axis] = tensor.steps[axis] - 1;
  }
  for (unsigned axis = 0; axis < map.lastAxis; ++axis) {
    map.strides[axis] = tensor.strides[axis];
    if (map.strides[axis] >= kStrideLimit ||
        map.strides[axis] % getAlignment(map))
      return false;
  }
  return setAddress(map, tensor.address);
}

static bool setBox(TensorMap &map, std::span<const uint32_t> box) {
  uint64_t bytes = abi::getBytes(map.type) * std::max<unsigned>(map.pixels, 1);
  for (size_t axis = 0; axis < box.size(); ++axis) {
    if (box[axis] - 1 >= kMaxBox)
      return false;
    map.lastInBox[axis] = box[axis] - 1;
    bytes *= box[axis] / (map.skips[axis] + 1);
  }
  unsigned rowBytes = box.front() * abi::getBytes(map.type);
  return bytes <= kMaxBoxBytes && rowBytes % abi::kPieceBytes == 0 &&
         (map.interleave || !map.swizzle || rowBytes <= map.getSwizzleBytes());
}

static bool setCorners(TensorMap &map, const int *lower, const int *upper) {
  if (map.getRank() < 3 || !lower || !upper)
    return false;
  // The offsets of a corner share 16 bits.
  unsigned axes = map.getRank() - 2;
  int limit = 1 << ((16 / axes) - 1);
  for (unsigned axis = 0; axis < axes; ++axis) {
    if (std::min(lower[axis], upper[axis]) < -limit ||
        std::max(lower[axis], upper[axis]) >= limit ||
        lower[axis] >
            int64_t{map.lastIndex[map.getPixelAxis(axis)]} + upper[axis])
      return false;
    map.lowerCorner[axis] = static_cast<int16_t>(lower[axis]);
    map.upperCorner[axis] = static_cast<int16_t>(upper[axis]);
  }
  return true;
}

/// Stores the map, if `build` says that it has made a valid one.
template <typename Build>
static CUresult encode(CUtensorMap *target, Build build) {
  return withContext([&](Driver &, const auto &context) {
    const DeviceLimits *chosen = context->getDevice().getOptions().chosenDevice;
    if (chosen && !chosen->hasClusters())
      return CUDA_ERROR_NOT_SUPPORTED;
    TensorMap map;
    std::memset(&map, 0, sizeof(map));
    if (!target || !build(map))
      return CUDA_ERROR_INVALID_VALUE;
    std::memcpy(target, &map, sizeof(map));
    return CUDA_SUCCESS;
  });
}

CUresult cuTensorMapEncodeTiled(
    CUtensorMap *map, CUtensorMapDataType type, uint32_t rank, void *address,
    const uint64_t *extents, const uint64_t *strides, const uint32_t *box,
    const uint32_t *steps, CUtensorMapInterleave interleave,
    CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion,
    CUtensorMapFloatOOBfill fill) {
  Tensor tensor(type, rank, address, extents, strides, steps, interleave,
                swizzle, promotion, fill);
  return encode(map, [&](TensorMap &made) {
    return describe(made, tensor) && box && setBox(made, {box, rank});
  });
}

CUresult cuTensorMapEncodeIm2col(
    CUtensorMap *map, CUtensorMapDataType type, uint32_t rank, void *address,
    const uint64_t *extents, const uint64_t *strides, const int *lowerCorner,
    const int *upperCorner, uint32_t channels, uint32_t pixels,
    const uint32_t *steps, CUtensorMapInterleave interleave,
    CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion,
    CUtensorMapFloatOOBfill fill) {
  Tensor tensor(type, rank, address, extents, strides, steps, interleave,
                swizzle, promotion, fill);
  return encode(map, [&](TensorMap &made) {
    made.pixels = pixels;
    return describe(made, tensor) && setBox(made, {&channels, 1}) &&
           setCorners(made, lowerCorner, upperCorner) &&
           pixels - 1 < kMaxPixels;
  });
}

CUresult cuTensorMapReplaceAddress(CUtensorMap *map, void *address) {
  return encode(map, [&](TensorMap &made) {
    std::memcpy(&made, map, sizeof(made));
    return address && made.type <= ElementType::Last &&
           made.interleave <= TensorMap::kLastInterleave &&
           setAddress(made, address);
  });
}
