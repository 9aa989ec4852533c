//===- Pieces.cpp - Accesses in parts of vectors --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A thread's `float4` is one load of 16 bytes. Those of 4 threads, each in the
// same segment of a vector of its own, are 8 quick shuffles from being a vector
// for each field. That needs nothing of the addresses, and also suits records
// whose size is no multiple of their elements'.
//
//===----------------------------------------------------------------------===//

#include "Pieces.h"

#include "mlir/IR/TypeUtilities.h"

#include <map>

using namespace mlir;
using namespace ptxjit;
using Values = GangBuilder::Values;

class Pieces::Planner {
public:
  Planner(ArrayRef<Slot> slots, int64_t lanes, int64_t size, bool isStore);

  /// Fails if pieces of `length` elements would reach where they must not.
  std::optional<Pieces> plan(int64_t length, const CostModel &costs) const;

  const int64_t segment;

private:
  /// The slots at each place.
  using Users = std::map<Place, SmallVector<int64_t, 1>>;
  std::optional<Place> findStart(Place place, int64_t length) const;

  ArrayRef<Slot> slots;
  int64_t lanes, size;
  bool isStore;
  /// The starts and ends of the ranges that may be accessed.
  std::map<Place, Place> ranges;
  /// For each segment of the vectors.
  SmallVector<Users, 4> users;
};

Pieces::Planner::Planner(ArrayRef<Slot> slots, int64_t lanes, int64_t size,
                         bool isStore)
    : segment(std::min(ShuffleNetwork::kSegmentBytes / size, lanes)),
      slots(slots), lanes(lanes), size(size), isStore(isStore),
      users(lanes / segment) {
  SmallVector<Place, 64> places;
  for (auto [index, slot] : llvm::enumerate(slots)) {
    if (!slot.place)
      continue;
    places.push_back(*slot.place);
    if (slot.isUsed)
      users[index % lanes / segment][*slot.place].push_back(int64_t(index));
  }

  // What lies between two bytes that are read, and so close to them, is on the
  // page of one of them.
  int64_t gap = isStore ? 0 : kSmallestPage - 1;
  llvm::sort(places);
  for (Place place : places) {
    if (!ranges.empty() && place <= ranges.rbegin()->second + gap)
      ranges.rbegin()->second = place + size;
    else
      ranges[place] = place + size;
  }
}

/// Where the piece for `place` starts: there, or as little before as must be.
std::optional<Place> Pieces::Planner::findStart(Place place,
                                                int64_t length) const {
  auto [begin, end] = *std::prev(ranges.upper_bound(place));
  int64_t excess = place.offset + length * size - end.offset;
  if (excess > 0)
    place.offset -= int64_t(llvm::alignTo(excess, size));
  return place >= begin ? std::optional(place) : std::nullopt;
}

std::optional<Pieces> Pieces::Planner::plan(int64_t length,
                                            const CostModel &costs) const {
  // An access, and often an instruction that puts the piece in its place.
  constexpr double kPieceCost = 1.5;
  Pieces pieces;
  pieces.size = size;
  pieces.length = length;
  // Each maps the elements of one side to those of the other.
  SmallVector<Picks, 4> fromMemory(slots.size() / lanes, Picks(lanes, -1));
  SmallVector<Picks, 4> toMemory;

  for (auto [index, all] : llvm::enumerate(users)) {
    int64_t filled = 0;
    for (const auto &[place, first] : all) {
      if (fromMemory[first.front() / lanes][first.front() % lanes] >= 0)
        continue;
      std::optional<Place> start = findStart(place, length);
      if (!start)
        return std::nullopt;
      int64_t vector = filled / segment;
      int64_t position = int64_t(index) * segment + filled % segment;
      filled += length;
      if (vector == int64_t(toMemory.size())) {
        toMemory.emplace_back(lanes, -1);
        pieces.starts.emplace_back(lanes / length);
      }
      pieces.starts[vector][position / length] = start;
      pieces.cost += kPieceCost;

      for (int64_t i : llvm::seq(length)) {
        auto found = all.find(*start + i * size);
        if (found == all.end() && isStore)
          return std::nullopt;
        if (found == all.end())
          continue;
        toMemory[vector][position + i] = found->second.back();
        for (int64_t slot : found->second)
          fromMemory[slot / lanes][slot % lanes] =
              vector * lanes + position + i;
      }
    }
  }
  if (toMemory.empty())
    return pieces;

  // A lane that is switched off must hold no poison, so it takes something.
  for (Picks &picks : fromMemory)
    if (int64_t last = *llvm::max_element(picks); last >= 0)
      for (auto [i, pick] : llvm::enumerate(picks))
        pick = pick < 0 ? last - last % lanes + int64_t(i) : pick;
  pieces.network = isStore ? ShuffleNetwork(fromMemory.size(), toMemory, size)
                           : ShuffleNetwork(toMemory.size(), fromMemory, size);
  pieces.cost += pieces.network->getCost(costs);
  return pieces;
}

Pieces Pieces::find(ArrayRef<Slot> slots, int64_t lanes, int64_t size,
                    bool isStore, const CostModel &costs) {
  Planner planner(slots, lanes, size, isStore);
  std::optional<Pieces> best;
  // Single elements always do.
  for (int64_t length = planner.segment; length; length /= 2)
    if (std::optional<Pieces> pieces = planner.plan(length, costs))
      if (!best || pieces->cost <= best->cost)
        best = std::move(pieces);
  return std::move(*best);
}

/// The type that moves a piece in one instruction, as part of a vector.
static Type getPieceType(Type element, int64_t length, int64_t size) {
  if (length * size == ShuffleNetwork::kSegmentBytes)
    return VectorType::get(length, element);
  if (length == 1)
    return element;
  return IntegerType::get(element.getContext(), 8 * length * size);
}

Values Pieces::read(GangBuilder &b, PointerTo pointerTo, Type element) const {
  if (!network)
    return {};
  Type type = getPieceType(element, length, size);
  Values vectors;
  for (ArrayRef<std::optional<Place>> row : starts) {
    Values parts;
    for (std::optional<Place> start : row)
      parts.push_back(start ? b.read(pointerTo(*start), type) : b.zero(type));
    Value whole = isa<VectorType>(type)
                      ? b.concatenate(parts)
                      : vector::FromElementsOp::create(
                            b, VectorType::get(parts.size(), type), parts);
    vectors.push_back(
        b.createOrFold<LLVM::BitcastOp>(b.chunkType(element), whole));
  }
  return network->build(b, vectors);
}

void Pieces::write(GangBuilder &b, PointerTo pointerTo,
                   ArrayRef<Value> vectors) const {
  if (!network)
    return;
  Type type = getPieceType(getElementTypeOrSelf(vectors[0]), length, size);
  bool isWhole = isa<VectorType>(type);
  Values data = network->build(b, vectors);
  SmallVector<std::tuple<Place, size_t, int64_t>> order;
  for (auto [vector, row] : llvm::enumerate(starts)) {
    if (!isWhole)
      data[vector] = b.createOrFold<LLVM::BitcastOp>(
          VectorType::get(row.size(), type), data[vector]);
    for (auto [index, start] : llvm::enumerate(row))
      if (start)
        order.emplace_back(*start, vector, index);
  }
  // Stores are quickest a line after another, and the last lane still wins.
  llvm::sort(order);
  for (auto [start, vector, index] : order)
    b.write(pointerTo(start),
            isWhole ? b.permute(data[vector],
                                llvm::to_vector<16>(llvm::seq(
                                    index * length, (index + 1) * length)))
                    : b.extract(data[vector], index));
}
