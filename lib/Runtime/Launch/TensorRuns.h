//===- TensorRuns.h - The elements that a tensor copy takes ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_LAUNCH_TENSORRUNS_H
#define PTXJIT_LIB_RUNTIME_LAUNCH_TENSORRUNS_H

#include "ptxjit/ABI/Bulk.h"

#include "llvm/Support/MathExtras.h"

#include <algorithm>

namespace ptxjit::runtime {

/// Bytes that lie together at both ends of a copy.
struct CopyRun {
  /// Null for elements outside the tensor.
  char *other;
  /// From the start of the tile in shared memory, before any swizzle.
  uint32_t offset;
  uint32_t bytes;
};

/// A tile is a sequence of *rows*, which run along axis 0 of the tensor.
class TensorRuns {
public:
  /// The map must be valid for the instruction.
  TensorRuns(const abi::TensorMap &map, const abi::TensorInputs &inputs)
      : map(map), inputs(inputs), rank(map.getRank()), unit(map.getUnitBytes()),
        rowBytes(map.pixels && map.interleave ? unit : count(0) * unit),
        pitch(map.interleave ? rowBytes
                             : std::max(rowBytes, map.getSwizzleBytes())) {}

  /// What the copy tells its mbarrier, and what the tile takes up.
  uint64_t countBytes() const { return countRows() * rowBytes; }
  uint64_t getExtent() const { return countRows() * pitch; }

  template <typename Visit>
  void forEach(Visit visit) const {
    Index index = {};
    std::copy_n(inputs.coordinates, rank, index.begin());
    if (isPlainRectangle())
      return visitRectangle(findRow(index) + (index[0] * unit), visit);
    for (uint32_t row = 0, rows = countRows(); row < rows; ++row) {
      visitRow(addOffsets(index), row * pitch, visit);
      if (inputs.site.mode == Mode::Tile)
        stepInBox(index);
      else if (inputs.site.mode == Mode::Im2col)
        stepPixel(index);
      else if (row + 1 < rows)
        index[1] = inputs.coordinates[row + 2];
    }
  }

private:
  using Index = std::array<int64_t, abi::TensorMap::kMaxRank>;
  using Mode = abi::BulkSite::Mode;

  int64_t getStep(unsigned axis) const {
    return axis == 0 && !map.interleave ? 1 : map.skips[axis] + 1;
  }
  /// An interleaved tensor has its groups of channels on the last axis but one,
  /// and a GPU takes one of those.
  int64_t getLast(unsigned axis) const {
    return map.interleave && axis + 2 == rank ? 0 : map.lastInBox[axis];
  }
  /// The indices that the box takes along `axis`.
  uint32_t count(unsigned axis) const {
    return (getLast(axis) / getStep(axis)) + 1;
  }
  uint64_t countRows() const {
    if (inputs.site.mode != Mode::Tile)
      return inputs.site.mode == Mode::Im2col ? map.pixels : 4;
    uint64_t rows = 1;
    for (unsigned axis = 1; axis < rank; ++axis)
      rows *= count(axis);
    return rows;
  }

  /// Whether the box spans two axes, skips nothing, and lies within the tensor.
  bool isPlainRectangle() const {
    if (inputs.site.mode != Mode::Tile || map.interleave || rank < 2 ||
        getStep(1) != 1 || countRows() != count(1))
      return false;
    for (unsigned axis = 0; axis < rank; ++axis)
      if (inputs.coordinates[axis] < 0 ||
          inputs.coordinates[axis] + getLast(axis) > map.lastIndex[axis])
        return false;
    return true;
  }

  /// Rows lie too far apart for the CPU to fetch them ahead by itself.
  template <typename Visit>
  void visitRectangle(char *row, Visit &visit) const {
    constexpr uint64_t kRowsAhead = 8;
    const uint64_t stride = map.strides[0];
    const uint32_t bytes = rowBytes, step = pitch, end = count(1) * step;
    for (uint32_t offset = 0; offset < end; offset += step, row += stride) {
      for (uint32_t at = 0; at < bytes; at += abi::kCacheLine)
        __builtin_prefetch(row + (kRowsAhead * stride) + at);
      visit(CopyRun{row, offset, bytes});
    }
  }

  void stepInBox(Index &index) const {
    for (unsigned axis = 1; axis < rank; ++axis) {
      index[axis] += getStep(axis);
      if (index[axis] - inputs.coordinates[axis] <= getLast(axis))
        return;
      index[axis] = inputs.coordinates[axis];
    }
  }

  /// Pixels go through the corners' box, and then on to the next image.
  void stepPixel(Index &index) const {
    for (unsigned corner = 0; corner + 2 < rank; ++corner) {
      unsigned axis = map.getPixelAxis(corner);
      index[axis] += getStep(axis);
      if (index[axis] <= int64_t{map.lastIndex[axis]} + map.upperCorner[corner])
        return;
      index[axis] = map.lowerCorner[corner];
    }
    index[rank - 1] += getStep(rank - 1);
  }

  Index addOffsets(Index index) const {
    for (uint64_t rest = inputs.offsets, corner = 0; rest; rest >>= 16)
      index[map.getPixelAxis(corner++)] += static_cast<uint16_t>(rest);
    return index;
  }

  /// Where element 0 of the tensor's row lies, or null if it has no such row.
  char *findRow(const Index &index) const {
    uint64_t address = map.address;
    for (unsigned axis = 1; axis < rank; ++axis) {
      auto place = static_cast<uint64_t>(index[axis]);
      if (place > map.lastIndex[axis])
        return nullptr;
      address += place * map.strides[axis - 1];
    }
    return reinterpret_cast<char *>(address);
  }

  template <typename Visit>
  void visitRow(const Index &start, uint32_t offset, Visit &visit) const {
    char *row = findRow(start);
    if (!row)
      return visit(CopyRun{nullptr, offset, rowBytes});
    int64_t first = start[0], size = int64_t{map.lastIndex[0]} + 1;
    if (getStep(0) > 1) {
      for (uint32_t at = 0; at < rowBytes; at += unit, first += getStep(0))
        visit(
            CopyRun{first >= 0 && first < size ? row + (first * unit) : nullptr,
                    offset + at, unit});
      return;
    }
    auto begin =
        static_cast<uint32_t>(std::clamp<int64_t>(-first * unit, 0, rowBytes));
    auto end = static_cast<uint32_t>(
        std::clamp<int64_t>((size - first) * unit, begin, rowBytes));
    if (begin)
      visit(CopyRun{nullptr, offset, begin});
    if (begin < end)
      visit(CopyRun{row + (first * unit) + begin, offset + begin, end - begin});
    if (end < rowBytes)
      visit(CopyRun{nullptr, offset + end, rowBytes - end});
  }

  const abi::TensorMap &map;
  const abi::TensorInputs &inputs;
  const unsigned rank;
  const uint32_t unit, rowBytes;
  /// A row that is narrower than its swizzle still takes up all of that.
  const uint32_t pitch;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_LAUNCH_TENSORRUNS_H
