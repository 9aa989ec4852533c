//===- TensorMap.h - The description of a tensor --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What `cuTensorMapEncodeTiled` and its like make, `tensormap.replace` changes,
// and a tensor copy reads. CUDA keeps the layout opaque.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_ABI_TENSORMAP_H
#define PTXJIT_ABI_TENSORMAP_H

#include <array>
#include <cstdint>

namespace ptxjit::abi {

/// Numbered as by `tensormap.replace`.
enum class ElementType : uint8_t {
  U8,
  U16,
  U32,
  S32,
  U64,
  S64,
  F16,
  F32,
  F32Ftz,
  F64,
  BF16,
  TF32,
  TF32Ftz,
  Last = TF32Ftz
};

inline unsigned getBytes(ElementType type) {
  constexpr std::array kBytes = {1, 2, 4, 4, 8, 8, 2, 4, 4, 8, 2, 4, 4};
  return kBytes.at(static_cast<unsigned>(type));
}

inline bool isFloat(ElementType type) { return type >= ElementType::F16; }

/// Axis 0 is the innermost. A count is kept less one, so that a program can
/// build a map from zeros.
struct alignas(64) TensorMap {
  static constexpr unsigned kMaxRank = 5;
  /// Those of an im2col map, but for that of its channels and the last.
  static constexpr unsigned kMaxPixelAxes = kMaxRank - 2;
  static constexpr unsigned kLastInterleave = 2, kLastSwizzle = 3;

  unsigned getRank() const { return lastAxis + 1; }
  /// The axis of a corner's element. The channels come first or, with an
  /// interleave, last but one.
  unsigned getPixelAxis(unsigned index) const { return index + !interleave; }
  /// The bytes that axis 0 counts in.
  unsigned getUnitBytes() const {
    return interleave ? 8 << interleave : getBytes(type);
  }
  /// The bytes among which pieces change places, or 0.
  unsigned getSwizzleBytes() const { return swizzle ? 16 << swizzle : 0; }

  uint64_t address;
  /// Libraries change bits here, to work around a fault of NVIDIA's driver.
  uint32_t unused;
  uint8_t lastAxis;
  ElementType type;
  uint8_t interleave;
  uint8_t swizzle;
  /// In bytes, from axis 1 on.
  uint64_t strides[kMaxRank];
  uint32_t lastIndex[kMaxRank];
  uint8_t lastInBox[kMaxRank];
  /// The indices that a copy skips after each that it takes.
  uint8_t skips[kMaxRank];
  uint8_t fillsWithNaN;
  /// Not 0 for the swizzles of later GPUs.
  uint8_t atomicity;
  /// Only an im2col map has these. Its pixels lie from `lowerCorner` to
  /// `lastIndex + upperCorner`.
  uint16_t pixels;
  int16_t lowerCorner[kMaxPixelAxes];
  int16_t upperCorner[kMaxPixelAxes];
};
static_assert(sizeof(TensorMap) == 128);

} // namespace ptxjit::abi

#endif // PTXJIT_ABI_TENSORMAP_H
