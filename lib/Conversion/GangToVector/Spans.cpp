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

std::optional<Cover> ptxjit::findCover(ArrayRef<Slot> slots, int64_t lanes,
                                       int64_t size, bool isStore,
                                       bool masked) {
  std::map<int64_t, SmallVector<int64_t, 1>> owners;
  for (auto [index, slot] : llvm::enumerate(slots)) {
    if (!slot.place || slot.place->offset % size)
      return std::nullopt;
    owners[slot.place->offset / size].push_back(int64_t(index));
  }

  SmallVector<Span, 2> spans;
  size_t count = slots.size() / lanes;
  SmallVector<Picks, 4> places(count, Picks(lanes, -1));
  for (auto &[element, sharers] : owners) {
    // The mask of an element that lanes share is no shuffle of theirs.
    if (masked && sharers.size() > 1)
      return std::nullopt;
    if (spans.empty() || element >= spans.back().start + lanes)
      spans.push_back({element, Picks(lanes, -1)});
    Span &span = spans.back();
    span.owners[element - span.start] = sharers.back();
    for (int64_t sharer : sharers)
      if (slots[sharer].isUsed)
        places[sharer / lanes][sharer % lanes] =
            int64_t(spans.size() - 1) * lanes + element - span.start;
  }
  if (spans.size() >
      std::max<size_t>(std::min<size_t>(4, lanes / 2), 2 * count))
    return std::nullopt;
  if (!isStore)
    return Cover{spans, ShuffleNetwork(spans.size(), places, size)};
  auto data = llvm::map_to_vector<4>(spans, std::mem_fn(&Span::owners));
  return Cover{spans, ShuffleNetwork(count, data, size)};
}

namespace {
/// Consecutive elements, a power of two in number.
struct Run {
  int64_t first, length;
};
} // namespace

static SmallVector<Run> findRuns(ArrayRef<bool> used) {
  SmallVector<Run> runs;
  for (size_t first = 0; first < used.size();) {
    size_t length = llvm::bit_floor(
        used.drop_front(first).take_while(std::identity()).size());
    if (length)
      runs.push_back({int64_t(first), int64_t(length)});
    first += std::max<size_t>(length, 1);
  }
  return runs;
}

double Cover::getCost(bool isStore, int64_t size,
                      const CostModel &costs) const {
  double cost = network.getCost(costs);
  for (const Span &span : spans) {
    size_t runs = findRuns(llvm::map_to_vector<16>(span.owners, [](int64_t at) {
                    return at >= 0;
                  })).size();
    if (runs == 1)
      cost += llvm::is_contained(span.owners, -1) ? 2 : 1;
    else if (isStore)
      cost += costs.hasQuickMaskedStores ? 2 : 2 * double(runs);
    else
      cost += costs.hasMaskedLoad(size) ? 1.5 : 2 * double(span.owners.size());
  }
  return cost;
}

static Value buildMask(GangBuilder &b, const SpanAccess &access) {
  Value used = b.chunkConstant(b.getI1Type(),
                               [&](unsigned i) { return access.used[i]; });
  return access.mask ? b.bitAnd(access.mask, used) : used;
}

/// Without an instruction, a masked load is a branch for each element. But if
/// one element is read, so may be all others on its page.
static Value readMasked(GangBuilder &b, Value pointer, Value mask, Type element,
                        bool isMaskingQuick) {
  Type type = b.chunkType(element);
  auto masked = [&] {
    return GangBuilder::Values{
        LLVM::MaskedLoadOp::create(b, type, pointer, mask, b.zero(type), 1)};
  };
  if (isMaskingQuick)
    return masked().front();
  int64_t bytes = int64_t(b.gang.chunk) * ptx::getStoredBytes(element);
  auto whole = [&] {
    return GangBuilder::Values{
        b.read(b.select(b.anyLane(mask), pointer, b.scratch(bytes)), type)};
  };
  Value place = b.bitAnd(LLVM::PtrToIntOp::create(b, b.getI64Type(), pointer),
                         kSmallestPage - 1);
  return b
      .choosePath(
          b.compare(GangBuilder::Predicate::ule, place, kSmallestPage - bytes),
          whole, masked)
      .front();
}

Value ptxjit::readSpan(GangBuilder &b, const SpanAccess &access, Type element,
                       bool isMaskingQuick) {
  Type type = b.chunkType(element);
  SmallVector<Run> runs = findRuns(access.used);
  if (runs.empty())
    return b.zero(type);
  if (access.mask || runs.size() > 1)
    return readMasked(b, access.pointer, buildMask(b, access), element,
                      isMaskingQuick);
  auto [first, length] = runs.front();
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
  // LLVM shifts integers across two vectors, but permutes floats by a table.
  Type bits = b.chunkType(b.getIntegerType(8 * size));
  return b.bitcast(
      b.permute({b.bitcast(low, bits), b.bitcast(high, bits)},
                llvm::to_vector<16>(llvm::seq(skip, skip + lanes))),
      type);
}

void ptxjit::writeSpan(GangBuilder &b, const SpanAccess &access, Value data,
                       bool isMaskingQuick) {
  SmallVector<Run> runs = findRuns(access.used);
  if (access.mask || (isMaskingQuick && runs.size() > 1)) {
    LLVM::MaskedStoreOp::create(b, data, access.pointer, buildMask(b, access),
                                1);
    return;
  }
  int64_t size = ptx::getStoredBytes(getElementTypeOrSelf(data));
  for (auto [first, length] : runs)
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
  // LLVM would turn a plain load, a select and a store into a masked store.
  Value old = LLVM::LoadOp::create(b, data.getType(), pointer, /*alignment=*/1,
                                   /*isVolatile=*/true);
  b.write(pointer, b.select(mask, data, old));
}
