//===- Access.cpp - What loads and stores have in common ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// By the shape of its address, an access becomes, in order of preference:
//
//  - a scalar access, where a chunk's lanes all have one address;
//  - a few plain vector accesses and shuffles, where they lie close together;
//  - pieces of vectors and shuffles, where their distances are known or each
//    lane has several values;
//  - a gather or scatter, or else a loop over the lanes.
//
// A shape that is not certain is tested first, with the last as the way out.
//
//===----------------------------------------------------------------------===//

#include "Access.h"
#include "ptxjit/ABI/Kernel.h"
#include "ptxjit/Analysis/Divergence.h"
#include "ptxjit/Analysis/Explain.h"
#include "ptxjit/Target/Budgets.h"

#include "llvm/Support/SaveAndRestore.h"

#include <numeric>

using namespace mlir;
using namespace ptxjit;
using Values = GangBuilder::Values;

unsigned Access::widenElements() {
  constexpr int64_t kWord = 4;
  int64_t wide = std::gcd(count * size, kWord);
  if (wide <= size || !isTransposed || isIndivisible())
    return 1;
  unsigned factor = wide / size;
  size = wide;
  type = b.getIntegerType(8 * wide);
  count /= factor;
  used = llvm::map_to_vector<4>(llvm::seq<size_t>(count), [&](size_t i) {
    return llvm::is_contained(ArrayRef(used).slice(i * factor, factor), true);
  });
  return factor;
}

Values Access::transpose(ArrayRef<Value> vectors, bool toValues) {
  if (isTransposed)
    return Values(vectors);
  unsigned lanes = b.gang.chunk;
  SmallVector<Picks, 4> picks(count, Picks(lanes));
  for (unsigned slot : llvm::seq(count * lanes)) {
    if (toValues)
      picks[getValue(slot)][getLane(slot)] = slot;
    else
      picks[slot / lanes][slot % lanes] =
          getValue(slot) * lanes + getLane(slot);
  }
  return ShuffleNetwork(count, picks, size).build(b, vectors);
}

bool Access::mayBeOn(unsigned chunk, unsigned lane) const {
  return !masked || !hasKnownMask() ||
         values.shapeOf(op.getGuard())
             .valueAt(chunk * b.gang.chunk + lane)
             .isOne();
}

SmallVector<Slot, 16>
Access::getSlots(function_ref<std::optional<Place>(unsigned)> place) const {
  SmallVector<Slot, 16> slots(size_t(count) * b.gang.chunk);
  for (auto [index, slot] : llvm::enumerate(slots)) {
    if (std::optional<Place> first = place(getLane(index)))
      slot.place = *first + getValue(index) * size;
    slot.isUsed = !isTransposed || used[getValue(index)];
  }
  return slots;
}

SpanAccess Access::getSpanAccess(unsigned chunk, const Span &span) {
  SpanAccess access{
      b.advance(address.getFirstPointer(chunk), span.start * size), {}, {}};
  Picks lanes;
  for (int64_t owner : span.owners) {
    lanes.push_back(getLane(std::max<int64_t>(owner, 0)));
    access.used.push_back(owner >= 0 && mayBeOn(chunk, lanes.back()));
  }
  if (hasKnownMask())
    return access;
  if (!isMaskedAsWhole())
    access.mask = b.permute(getMask(chunk), lanes);
  else if (Value any = values.anyLane(op, chunk))
    access.pointer =
        b.select(any, access.pointer, b.scratch(b.gang.chunk * size));
  return access;
}

Value Access::getSafePointer(std::optional<unsigned> chunk) {
  Value pointer = address.getFirstPointer(chunk.value_or(0));
  Value any = masked ? values.anyLane(op, chunk) : Value();
  return any ? b.select(any, pointer, b.scratch(count * size)) : pointer;
}

//===----------------------------------------------------------------------===//
// Addresses without a shape
//===----------------------------------------------------------------------===//

/// Moves each lane's values as one. A lane that is off gets scratch memory.
Values Access::accessRecords() {
  Pieces pieces =
      Pieces::find(getSlots([](unsigned lane) { return Place{lane, 0}; }),
                   b.gang.chunk, size, isStore, costs);
  ptx::count(op, ptx::Optimization::PiecewiseAccesses);
  auto pointerOf =
      masked ? address.spillOr(values.masks(op), b.scratch(count * size))
             : address.spill();
  Values out;
  for (unsigned chunk : llvm::seq(b.gang.chunks())) {
    Values pointers(b.gang.chunk);
    out.append(accessPieces(chunk, pieces, [&](Place place) {
      Value &pointer = pointers[place.pointer];
      if (!pointer)
        pointer = pointerOf(b.i64(chunk * b.gang.chunk + place.pointer));
      return b.advance(pointer, place.offset);
    }));
  }
  return out;
}

Values Access::accessIrregular() {
  if (isIndivisible() || size > 8)
    return accessByLane();
  bool hasInstruction =
      (isStore ? costs.hasScatter : costs.hasGather) && size >= 4;
  // Records take too much code for a path that is seldom taken.
  if (!values.onRarePath && !b.isCompact &&
      (llvm::count(used, true) > 1 || (!hasInstruction && !masked && !isStore)))
    return accessRecords();
  if (!hasInstruction || llvm::count(used, true) > 1)
    return accessByLane();
  Values out;
  for (unsigned chunk : llvm::seq(b.gang.chunks()))
    out.append(accessScattered(chunk));
  return out;
}

void Access::explainIrregular() {
  if (!ptx::Kernel(op->getParentOfType<func::FuncOp>()).wantsRemarks())
    return;
  InFlightDiagnostic remark = emitRemark(op.getLoc());
  remark << (isStore ? "store is a scatter: " : "load is a gather: ");
  if (isIndivisible())
    remark << "each thread's access must be made in one piece";
  else if (const LaneShape &shape = address.getShape(); shape.isIrregular())
    remark << "its address "
           << explainVariation(values.getShapes(),
                               cast<ptx::SpaceOpInterface>(*op).getAddress());
  else
    remark << "neighbouring threads' addresses lie " << shape.offset(1)
           << " bytes apart";
}

//===----------------------------------------------------------------------===//
// Addresses with a shape
//===----------------------------------------------------------------------===//

std::optional<Access::Route> Access::findRoute(unsigned chunk) const {
  SmallVector<int64_t, 16> offsets = address.getOffsets(chunk);
  if (!llvm::all_of(offsets, llvm::isInt<48>))
    return std::nullopt;
  std::optional<Cover> cover = findCover(
      getSlots([&](unsigned lane) { return Place{0, offsets[lane]}; }),
      b.gang.chunk, size, isStore, masked && !isBroadcast());
  if (b.isCompact && cover && cover->spans.size() > count)
    return std::nullopt;
  if ((cover && cover->isPlain()) || !hasKnownMask() || size > 8 || b.isCompact)
    return cover;

  Pieces pieces =
      Pieces::find(getSlots([&](unsigned lane) -> std::optional<Place> {
                     if (!mayBeOn(chunk, lane))
                       return std::nullopt;
                     return Place{0, offsets[lane]};
                   }),
                   b.gang.chunk, size, isStore, costs);
  if (cover && cover->getCost(isStore, size, costs) <= pieces.getCost())
    return cover;
  return pieces;
}

/// One for each chunk, or one for all; or none if some chunk has none.
Access::Routes Access::findRoutes() const {
  bool areAlike = !masked || !hasKnownMask();
  for (unsigned chunk : llvm::seq(1U, b.gang.chunks()))
    areAlike &= address.getOffsets(chunk) == address.getOffsets(0);
  Routes routes;
  for (unsigned chunk : llvm::seq(areAlike ? 1 : b.gang.chunks())) {
    std::optional<Route> route = findRoute(chunk);
    if (!route)
      return {};
    routes.push_back(std::move(*route));
  }
  return routes;
}

Values Access::readOnce(ArrayRef<Value> earlier, unsigned chunk,
                        function_ref<Values()> access) {
  unsigned twin = address.findTwin(chunk);
  if (twin == chunk || isStore || masked)
    return access();
  return Values(earlier.slice(size_t(twin) * count, count));
}

/// Some CPUs learn nothing about a stream from masked accesses, which then take
/// twice as long. They do learn from a hint for the same address.
void Access::announce(unsigned chunk) {
  if (b.isCompact || hasKnownMask() || isMaskedAsWhole() ||
      ptx::isWindowed(space) ||
      isa_and_present<ptx::PrefetchOp>(op->getPrevNode()))
    return;
  int64_t distance = address.getShape().offset(1) * chunk * b.gang.chunk;
  if (distance % abi::kCacheLine == 0)
    b.prefetch(address.getFirstPointer(chunk));
}

Values Access::follow(const Route &route, unsigned chunk) {
  if (const auto *cover = std::get_if<Cover>(&route)) {
    announce(chunk);
    return accessSpans(chunk, *cover);
  }
  ptx::count(op, ptx::Optimization::PiecewiseAccesses);
  Value first = address.getFirstPointer(chunk);
  return accessPieces(chunk, std::get<Pieces>(route), [&](Place place) {
    return b.advance(first, place.offset);
  });
}

Values Access::follow(const Routes &routes) {
  Values out;
  for (unsigned chunk : llvm::seq(b.gang.chunks()))
    out.append(readOnce(out, chunk, [&] {
      return follow(routes[chunk % routes.size()], chunk);
    }));
  return out;
}

/// Whether one masked span is so quick that it does not pay to test for a full
/// gang first.
bool Access::isMaskingQuick() const {
  return isMaskedAsWhole() || (isStore ? costs.hasQuickMaskedStores || blends()
                                       : costs.hasMaskedLoad(size));
}

/// Whether `mask` comes from tests of indices alone, which are taken to be
/// bounds that most gangs lie within, and not from data.
static bool isMostlyFull(Value mask, const LaneValues &values) {
  llvm::SmallSetVector<Value, 8> sources;
  sources.insert(mask);
  for (size_t i = 0; i < sources.size() && i < budget::kMaskSources; ++i) {
    Value value = sources[i];
    LaneShape shape = values.shapeOf(value);
    if (!shape.isIrregular())
      continue;
    // nvcc tests two indices for being negative by way of their `or`.
    if (!value.getType().isInteger(1) && !value.getDefiningOp<arith::OrIOp>())
      return false;
    if (Operation *op = value.getDefiningOp())
      sources.insert_range(op->getOperands());
    else
      for (BlockOperand &edge : value.getParentBlock()->getUses())
        sources.insert(
            getIncomingValue(edge, cast<BlockArgument>(value).getArgNumber()));
  }
  return true;
}

Values Access::accessRegular() {
  Routes routes = findRoutes(), unmasked;
  bool isPlain = !routes.empty() && !hasKnownMask() &&
                 std::get<Cover>(routes.front()).isPlain();
  if (!b.isCompact && !hasKnownMask() && !(isPlain && isMaskingQuick()) &&
      ((isPlain && isStore) || isMostlyFull(op.getGuard(), values))) {
    llvm::SaveAndRestore whole(masked, false);
    unmasked = findRoutes();
    // Several masked spans are much code, for the few gangs at the bounds.
    if (!isPlain && !costs.hasQuickShuffles)
      routes.clear();
  }
  if (routes.empty() && unmasked.empty()) {
    explainIrregular();
    return accessIrregular();
  }

  const LaneShape &shape = address.getShape();
  ptx::count(op, shape.isExact()     ? ptx::Optimization::ExactAccesses
                 : shape.isGuarded() ? ptx::Optimization::GuardedAccesses
                                     : ptx::Optimization::LikelyAccesses);
  Value holds;
  if (!shape.isExact())
    holds = address.buildShapeTest(
        b.forEachChunk([&](unsigned chunk) { return getMask(chunk); }));
  auto wayOut = [&] {
    llvm::SaveAndRestore rare(values.onRarePath, true);
    return accessIrregular();
  };
  auto asMasked = [&] {
    if (routes.empty())
      return wayOut();
    auto regular = [&] { return follow(routes); };
    return holds ? b.choosePath(holds, regular, wayOut) : regular();
  };
  if (unmasked.empty())
    return asMasked();
  Value full = values.allLanes(op.getGuard());
  return b.choosePath(
      holds ? b.bitAnd(holds, full) : full,
      [&] {
        llvm::SaveAndRestore whole(masked, false);
        return follow(unmasked);
      },
      [&] {
        llvm::SaveAndRestore rare(values.onRarePath,
                                  values.onRarePath || !isStore);
        return asMasked();
      });
}

Values Access::accessVectors() {
  const LaneShape &shape = address.getShape();
  if (!shape.isIrregular() && !isIndivisible() &&
      (shape.isExact() || testsShapes))
    return accessRegular();
  explainIrregular();
  return accessIrregular();
}
