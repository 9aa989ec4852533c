//===- Spans.cpp - Accesses as runs of plain vectors ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Where it is known which elements are used, narrow plain accesses take the
// place of a masked one. A load can then take its data straight from an earlier
// store.
//
//===----------------------------------------------------------------------===//

#include "Spans.h"

#include "mlir/IR/TypeUtilities.h"

#include <map>

using namespace mlir;
using namespace ptxjit;

std::optional<Cover> ptxjit::findCover(ArrayRef<int64_t> offsets, int64_t size,
                                       unsigned count, bool masked) {
  int64_t lanes = offsets.size();
  std::map<int64_t, SmallVector<int64_t, 1>> owners;
  for (auto [lane, offset] : llvm::enumerate(offsets)) {
    if (offset % size || !llvm::isInt<48>(offset))
      return std::nullopt;
    for (int64_t value : llvm::seq(count))
      owners[offset / size + value].push_back(value * lanes + int64_t(lane));
  }

  Cover cover;
  cover.places.resize(count * lanes);
  for (auto &[element, sharers] : owners) {
    // The mask of an element that lanes share is no shuffle of theirs.
    if (masked && sharers.size() > 1)
      return std::nullopt;
    if (cover.spans.empty() || element >= cover.spans.back().start + lanes)
      cover.spans.push_back({element, SmallVector<int64_t, 16>(lanes, -1)});
    Span &span = cover.spans.back();
    span.owners[element - span.start] = sharers.back();
    for (int64_t sharer : sharers)
      cover.places[sharer] =
          int64_t(cover.spans.size() - 1) * lanes + element - span.start;
  }
  if (cover.spans.size() >
      std::max<size_t>(std::min<size_t>(4, lanes / 2), 2 * count))
    return std::nullopt;
  return cover;
}

namespace {
/// Consecutive elements, a power of two in number.
struct Piece {
  int64_t first, length;
};
} // namespace

static SmallVector<Piece> findPieces(ArrayRef<bool> used) {
  SmallVector<Piece> pieces;
  for (size_t first = 0; first < used.size();) {
    size_t length = llvm::bit_floor(
        used.drop_front(first).take_while(std::identity()).size());
    if (length)
      pieces.push_back({int64_t(first), int64_t(length)});
    first += std::max<size_t>(length, 1);
  }
  return pieces;
}

static Value buildMask(GangBuilder &b, const SpanAccess &access) {
  Value used = b.chunkConstant(b.getI1Type(),
                               [&](unsigned i) { return access.used[i]; });
  return access.mask ? b.bitAnd(access.mask, used) : used;
}

Value ptxjit::readSpan(GangBuilder &b, const SpanAccess &access, Type element) {
  Type type = b.chunkType(element);
  SmallVector<Piece> pieces = findPieces(access.used);
  if (pieces.empty())
    return b.zero(type);
  if (access.mask || pieces.size() > 1)
    return LLVM::MaskedLoadOp::create(b, type, access.pointer,
                                      buildMask(b, access), b.zero(type), 1);
  auto [first, length] = pieces.front();
  Value part =
      b.read(b.advance(access.pointer, first * ptx::getStoredBytes(element)),
             VectorType::get(length, element));
  // Lanes that are switched off must hold no poison.
  return b.permute(part, llvm::map_to_vector<16>(
                             llvm::seq<int64_t>(b.gang.chunk), [&](int64_t i) {
                               return (i - first) & (length - 1);
                             }));
}

Value ptxjit::readSpanByLines(GangBuilder &b, const SpanAccess &access,
                              Type element, int64_t skip) {
  Type type = b.chunkType(element);
  int64_t lanes = b.gang.chunk, size = ptx::getStoredBytes(element);
  // A line that is of no use may not be mapped.
  auto readLine = [&](int64_t first, ArrayRef<bool> used) {
    return llvm::is_contained(used, true)
               ? b.read(b.advance(access.pointer, first * size), type)
               : b.zero(type);
  };
  Value low = readLine(-skip, ArrayRef(access.used).drop_back(skip));
  Value high = readLine(lanes - skip, ArrayRef(access.used).take_back(skip));
  return b.permute({low, high},
                   llvm::to_vector<16>(llvm::seq(skip, skip + lanes)));
}

void ptxjit::writeSpan(GangBuilder &b, const SpanAccess &access, Value data,
                       bool isMaskingQuick) {
  SmallVector<Piece> pieces = findPieces(access.used);
  if (access.mask || (isMaskingQuick && pieces.size() > 1)) {
    LLVM::MaskedStoreOp::create(b, data, access.pointer, buildMask(b, access),
                                1);
    return;
  }
  int64_t size = ptx::getStoredBytes(getElementTypeOrSelf(data));
  for (auto [first, length] : pieces)
    b.write(
        b.advance(access.pointer, first * size),
        b.permute(data, llvm::to_vector<16>(llvm::seq(first, first + length))));
}

void ptxjit::blendSpan(GangBuilder &b, const SpanAccess &access, Value data,
                       bool isMapped) {
  Value mask = buildMask(b, access), pointer = access.pointer;
  unsigned bytes =
      b.gang.chunk * ptx::getStoredBytes(getElementTypeOrSelf(data));
  if (!isMapped)
    pointer = b.select(b.anyLane(mask), pointer, b.scratch(bytes));
  b.write(pointer, b.select(mask, data, b.read(pointer, data.getType())));
}
