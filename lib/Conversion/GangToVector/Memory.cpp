//===- Memory.cpp - Loads and stores --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// By the shape of its address, an access becomes, in order of preference:
//
//  - a scalar access, where a chunk's lanes all have one address;
//  - a few plain vector accesses and shuffles, where they lie close together;
//  - a gather or scatter, or else a loop over the lanes.
//
// A shape that is not certain is tested first, with the last as the way out.
//
//===----------------------------------------------------------------------===//

#include "Address.h"
#include "Lowering.h"
#include "Spans.h"
#include "ptxjit/ABI/Kernel.h"
#include "ptxjit/Analysis/Explain.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace ptxjit;
using Values = GangBuilder::Values;

namespace {

/// What loads and stores have in common. Lists of values hold all chunks of the
/// first value, then all of the second, and so on.
class Access {
public:
  template <typename OpT>
  Access(Lowering &lowering, OpT op)
      : b(lowering.b), values(lowering.values), costs(lowering.costs), op(op),
        space(op.getSpace()), address(b, values, space, op.getAddress()),
        type(op.getValues().front().getType()), size(ptx::getStoredBytes(type)),
        count(op.getValues().size()), ordering(op.getOrdering()),
        masked(op.getGuard() && !ptx::needsNoMask(op)),
        hasInstruction(
            (isa<ptx::LoadOp>(*op) ? costs.hasGather : costs.hasScatter) &&
            (size == 4 || size == 8)) {}
  virtual ~Access() = default;

protected:
  virtual void accessSpans(unsigned chunk, const Cover &cover, Values &out) = 0;
  virtual void accessScattered(unsigned chunk, Values &out) = 0;
  virtual Values accessByLane() = 0;

  Values accessVectors();
  /// The pointer of a scalar access, or a harmless one if no lane makes it.
  Value getSafePointer(std::optional<unsigned> chunk);
  Value getMask(unsigned chunk) {
    return masked ? values.vector(op.getGuard(), chunk) : b.splat(b.i1(true));
  }
  SpanAccess getSpanAccess(unsigned chunk, const Span &span);
  /// Whether other CPU threads must see a lane's values change all at once.
  /// LLVM may split any access that is not atomic, and no vector one can be.
  bool isIndivisible() const {
    return ordering != ptx::Ordering::Weak && !ptx::isWindowed(space);
  }
  /// The integer that holds all of a lane's values, if it can be atomic.
  IntegerType getAtomicType() const {
    constexpr int64_t kMaxAtomicBytes = 16;
    return count * size <= kMaxAtomicBytes ? b.getIntegerType(8 * count * size)
                                           : IntegerType();
  }

  /// Whether a masked store is best done by writing back what was there. No
  /// other CPU thread can see a block's own memory.
  bool blends() const {
    return !costs.hasQuickMaskedStores && ptx::isWindowed(space);
  }

  GangBuilder &b;
  LaneValues &values;
  const CostModel &costs;
  ptx::GuardedOpInterface op;
  ptx::Space space;
  Address address;
  Type type;
  int64_t size;
  unsigned count;
  ptx::Ordering ordering;
  bool masked, hasInstruction;

private:
  bool wantsUnmaskedPath();
  Values accessIrregular();
  void explainIrregular();
};

class Load final : public Access {
public:
  Load(Lowering &lowering, ptx::LoadOp op) : Access(lowering, op) {}
  void run();

private:
  void accessSpans(unsigned chunk, const Cover &cover, Values &out) override;
  void accessScattered(unsigned chunk, Values &out) override;
  Values accessByLane() override;
  Value read(unsigned chunk, const Span &span);
  Values readScalars(Value pointer);
  void put(Values &out, unsigned value, unsigned chunk, Value part) const {
    out.resize(size_t(count) * b.gang.chunks());
    out[value * b.gang.chunks() + chunk] = part;
  }
};

class Store final : public Access {
public:
  Store(Lowering &lowering, ptx::StoreOp op)
      : Access(lowering, op), stored(op.getValues()) {}
  void run();

private:
  void accessSpans(unsigned chunk, const Cover &cover, Values &out) override;
  void accessScattered(unsigned chunk, Values &out) override;
  Values accessByLane() override;
  void writeScalars(Value pointer, ArrayRef<Value> scalars);

  void writeOnce(std::optional<unsigned> chunk);

  ValueRange stored;
};

} // namespace

SpanAccess Access::getSpanAccess(unsigned chunk, const Span &span) {
  SpanAccess access{
      b.advance(address.getFirstPointer(chunk), span.start * size), {}, {}};
  LaneShape guard = masked ? values.chunkShapeOf(op.getGuard()) : LaneShape();
  bool isKnown = masked && values.shapeOf(op.getGuard()).isConstant();
  auto lanes = llvm::map_to_vector<16>(span.owners, [&](int64_t owner) {
    return std::max<int64_t>(owner, 0) % b.gang.chunk;
  });
  for (auto [owner, lane] : llvm::zip(span.owners, lanes))
    access.used.push_back(owner >= 0 &&
                          (!isKnown || values.shapeOf(op.getGuard())
                                           .valueAt(chunk * b.gang.chunk + lane)
                                           .isOne()));
  if (!masked || isKnown)
    return access;
  if (!guard.isUniform(Level::Chunk))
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

Values Access::accessIrregular() {
  if (!hasInstruction || isIndivisible())
    return accessByLane();
  Values out;
  for (unsigned chunk : llvm::seq(b.gang.chunks()))
    accessScattered(chunk, out);
  return out;
}

void Access::explainIrregular() {
  if (!ptx::Kernel(op->getParentOfType<func::FuncOp>()).wantsRemarks())
    return;
  InFlightDiagnostic remark = emitRemark(op.getLoc());
  remark << (isa<ptx::LoadOp>(*op) ? "load is a gather: "
                                   : "store is a scatter: ");
  if (isIndivisible())
    remark << "each thread's access must be made in one piece";
  else if (const LaneShape &shape = address.getShape();
           shape.isVarying() && !shape.isLikely())
    remark << "its address "
           << explainVariation(values.getShapes(),
                               cast<ptx::SpaceOpInterface>(*op).getAddress());
  else
    remark << "neighbouring threads' addresses lie " << shape.offset(1)
           << " bytes apart";
}

/// Whether masking is so slow that it pays to test for a full gang first.
bool Access::wantsUnmaskedPath() {
  if (!masked ||
      (isa<ptx::LoadOp>(*op) ? costs.hasMaskedLoad(size)
                             : costs.hasQuickMaskedStores || blends()))
    return false;
  return !values.shapeOf(op.getGuard()).isConstant() &&
         !values.chunkShapeOf(op.getGuard()).isUniform(Level::Chunk);
}

Values Access::accessVectors() {
  const LaneShape &shape = address.getShape();
  SmallVector<Cover, 4> covers;
  if ((!shape.isVarying() || shape.isLikely()) && !isIndivisible())
    for (unsigned chunk : llvm::seq(b.gang.chunks()))
      if (std::optional<Cover> cover =
              findCover(address.getOffsets(chunk), size, count, masked))
        covers.push_back(std::move(*cover));
  if (covers.size() != b.gang.chunks()) {
    explainIrregular();
    return accessIrregular();
  }

  ptx::count(op, shape.isExact()     ? ptx::Optimization::ExactAccesses
                 : shape.isGuarded() ? ptx::Optimization::GuardedAccesses
                                     : ptx::Optimization::LikelyAccesses);
  auto bySpans = [&] {
    Values out;
    for (auto [chunk, cover] : llvm::enumerate(covers))
      accessSpans(chunk, cover, out);
    return out;
  };
  auto unmasked = [&] {
    llvm::SaveAndRestore whole(masked, false);
    return bySpans();
  };
  auto spanned = [&] {
    if (!wantsUnmaskedPath())
      return bySpans();
    return b.choosePath(values.allLanes(op.getGuard()), unmasked, bySpans);
  };
  if (shape.isExact())
    return spanned();
  Parts masks = b.forEachChunk([&](unsigned chunk) { return getMask(chunk); });
  return b.choosePath(address.buildShapeTest(masks), spanned, [&] {
    llvm::SaveAndRestore rare(values.onRarePath, true);
    return accessIrregular();
  });
}

//===----------------------------------------------------------------------===//
// Loads
//===----------------------------------------------------------------------===//

Values Load::readScalars(Value pointer) {
  if (!isIndivisible())
    return llvm::map_to_vector<6>(llvm::seq<int64_t>(count), [&](int64_t i) {
      return b.read(b.advance(pointer, i * size), type);
    });
  Type row = VectorType::get(count, type), atomic = getAtomicType();
  auto load = LLVM::LoadOp::create(b, atomic ? atomic : row, pointer,
                                   /*alignment=*/count * size,
                                   /*isVolatile=*/true);
  if (atomic)
    load.setOrdering(LLVM::AtomicOrdering::monotonic);
  if (count == 1)
    return {b.bitcast(load, type)};
  Value whole = b.createOrFold<LLVM::BitcastOp>(row, load);
  return llvm::map_to_vector<6>(llvm::seq<int64_t>(count),
                                [&](int64_t i) -> Value {
                                  return vector::ExtractOp::create(b, whole, i);
                                });
}

/// A load across two cache lines is slow, and cannot take its data from earlier
/// stores. Whole lines can, and neighbouring taps of a stencil share them.
Value Load::read(unsigned chunk, const Span &span) {
  SpanAccess access = getSpanAccess(chunk, span);
  std::optional<int64_t> phase = address.getPhase(abi::kCacheLine);
  int64_t skip =
      (phase.value_or(0) + span.start * size) & (abi::kCacheLine - 1);
  if (!phase || !skip || skip % size || size < 4 || !costs.hasQuickShuffles ||
      b.gang.chunk * size != abi::kCacheLine ||
      (masked && !values.shapeOf(op.getGuard()).isConstant()))
    return readSpan(b, access, type);
  return readSpanByLines(b, access, type, skip / size);
}

void Load::accessSpans(unsigned chunk, const Cover &cover, Values &out) {
  Values spans;
  for (const Span &span : cover.spans)
    spans.push_back(read(chunk, span));
  for (unsigned value : llvm::seq(count))
    put(out, value, chunk,
        b.permute(spans,
                  ArrayRef(cover.places)
                      .slice(size_t(value) * b.gang.chunk, b.gang.chunk)));
}

void Load::accessScattered(unsigned chunk, Values &out) {
  Type vector = b.chunkType(type);
  auto gather = [&](int64_t extra) -> Value {
    if (masked || !address.getShape().isExact())
      return LLVM::masked_gather::create(b, vector,
                                         address.getPointers(chunk, extra),
                                         getMask(chunk), b.zero(vector), 1);
    // At known distances, plain loads need no addresses built, nor a gather.
    Value first = address.getFirstPointer(chunk);
    return vector::FromElementsOp::create(
        b, vector,
        llvm::map_to_vector<16>(address.getOffsets(chunk), [&](int64_t at) {
          return b.read(b.advance(first, at + extra), type);
        }));
  };
  for (unsigned value : llvm::seq(count))
    put(out, value, chunk, gather(value * size));
}

Values Load::accessByLane() {
  auto pointerOf = address.spill();
  SmallVector<GangBuilder::LaneArray> arrays;
  for (unsigned i = 0; i < count; ++i)
    arrays.push_back(b.makeArray(type));
  b.forEachLane(values.laneBits(op), [&](Value lane) {
    for (auto [array, scalar] : llvm::zip(arrays, readScalars(pointerOf(lane))))
      b.write(array, lane, scalar);
  });
  Values out;
  for (GangBuilder::LaneArray array : arrays)
    out.append(b.reload(array));
  return out;
}

void Load::run() {
  LaneShape shape = values.shapeOf(op->getResult(0));
  unsigned parts = shape.level >= Level::Chunk ? b.gang.chunks() : 1;
  Values loaded;
  if (shape.isVarying()) {
    loaded = accessVectors();
  } else if (parts == 1) {
    // LLVM cannot tell that parameters never change, so it would not hoist
    // them.
    OpBuilder::InsertionGuard guard(b);
    if (auto offset = ptx::isParameterLoad(op)
                          ? getConstantIntValue(
                                cast<ptx::SpaceOpInterface>(*op).getAddress())
                          : std::nullopt) {
      b.setInsertionPoint(b.getEntry()->getTerminator());
      loaded =
          readScalars(b.advance(b.windowPointer(ptx::Space::Param), *offset));
    } else {
      loaded = readScalars(getSafePointer(std::nullopt));
    }
  } else {
    for (unsigned chunk : llvm::seq(parts))
      for (auto [value, scalar] :
           llvm::enumerate(readScalars(getSafePointer(chunk))))
        put(loaded, value, chunk, scalar);
  }
  for (auto [index, result] : llvm::enumerate(op->getResults()))
    values.define(result, ArrayRef(loaded).slice(index * parts, parts));
}

void ptxjit::lowerLoad(Lowering &lowering, ptx::LoadOp op) {
  Load(lowering, op).run();
  buildFence(lowering.b, op.getOrdering());
}

//===----------------------------------------------------------------------===//
// Stores
//===----------------------------------------------------------------------===//

void Store::writeScalars(Value pointer, ArrayRef<Value> scalars) {
  if (isIndivisible()) {
    Value whole = count == 1 ? scalars.front()
                             : vector::FromElementsOp::create(
                                   b, VectorType::get(count, type), scalars);
    Type atomic = getAtomicType();
    if (atomic)
      whole = b.createOrFold<LLVM::BitcastOp>(atomic, whole);
    auto store = LLVM::StoreOp::create(
        b, whole, pointer, /*alignment=*/count * size, /*isVolatile=*/true);
    if (atomic)
      store.setOrdering(LLVM::AtomicOrdering::monotonic);
    return;
  }
  for (auto [index, scalar] : llvm::enumerate(scalars))
    b.write(b.advance(pointer, int64_t(index) * size), scalar);
}

void Store::accessSpans(unsigned chunk, const Cover &cover, Values &) {
  auto sources = llvm::map_to_vector<4>(
      stored, [&](Value value) { return values.vector(value, chunk); });
  for (const Span &span : cover.spans) {
    SpanAccess access = getSpanAccess(chunk, span);
    Value data = b.permute(sources, span.owners);
    if (access.mask && blends())
      blendSpan(b, access, data, /*isMapped=*/space == ptx::Space::Frame);
    else
      writeSpan(b, access, data, costs.hasQuickMaskedStores);
  }
}

void Store::accessScattered(unsigned chunk, Values &) {
  for (auto [index, value] : llvm::enumerate(stored))
    LLVM::masked_scatter::create(
        b, values.vector(value, chunk),
        address.getPointers(chunk, int64_t(index) * size), getMask(chunk), 1);
}

Values Store::accessByLane() {
  auto pointerOf = address.spill();
  auto arrays = llvm::map_to_vector<4>(
      stored, [&](Value value) { return b.spill(values.vectors(value)); });
  b.forEachLane(values.laneBits(op), [&](Value lane) {
    writeScalars(
        pointerOf(lane),
        llvm::map_to_vector<4>(arrays, [&](GangBuilder::LaneArray array) {
          return b.read(array, lane);
        }));
  });
  return {};
}

/// Of lanes that write different values to one place, any may win. These are
/// the lanes of `chunk`, or of the gang.
void Store::writeOnce(std::optional<unsigned> chunk) {
  auto lanes =
      chunk ? llvm::seq(*chunk * b.gang.chunk, (*chunk + 1) * b.gang.chunk)
            : llvm::seq(b.gang.width);
  std::optional<unsigned> winner = *lanes.begin();
  if (masked) {
    LaneShape guard = values.shapeOf(op.getGuard());
    auto active = llvm::find_if(lanes, [&](unsigned lane) {
      return !guard.isConstant() || guard.valueAt(lane).isOne();
    });
    if (active == lanes.end())
      return;
    winner = guard.isConstant() ? std::optional(*active) : std::nullopt;
  }
  auto scalars = llvm::map_to_vector<4>(stored, [&](Value value) {
    if (values.chunkShapeOf(value).isUniform(chunk ? Level::Chunk
                                                   : Level::Gang))
      return values.base(value, chunk.value_or(0));
    if (winner)
      return b.extract(values.vector(value, *winner / b.gang.chunk),
                       *winner % b.gang.chunk);
    Parts parts =
        chunk ? Parts{values.vector(value, *chunk)} : values.vectors(value);
    return b.read(
        b.spill(parts),
        b.firstLane(chunk ? b.laneBits(getMask(*chunk)) : values.laneBits(op)));
  });
  writeScalars(getSafePointer(chunk), scalars);
}

void Store::run() {
  if (address.isUniform())
    writeOnce(std::nullopt);
  else if (!address.getShape().isUniform(Level::Chunk))
    accessVectors();
  else
    for (unsigned chunk : llvm::seq(b.gang.chunks()))
      writeOnce(chunk);
}

void ptxjit::lowerStore(Lowering &lowering, ptx::StoreOp op) {
  buildFence(lowering.b, op.getOrdering());
  Store(lowering, op).run();
}

void ptxjit::lowerPrefetch(Lowering &lowering, ptx::PrefetchOp op) {
  GangBuilder &b = lowering.b;
  Address address(b, lowering.values, ptx::Space::Global, op.getAddress());
  LaneShape shape = lowering.values.shapeOf(op.getAddress());
  if (shape.isVarying())
    return;
  // Lanes that share a base may share lines, too, and so may the narrow chunks
  // of one row.
  unsigned sharing = shape.level == Level::Chunk ? b.gang.chunk : b.gang.width;
  unsigned row = ptx::Kernel(op->getParentOfType<func::FuncOp>()).getBlock()[0];
  for (unsigned first = 0; first < b.gang.width; first += sharing) {
    if (row && first % row * shape.offset(1) % abi::kCacheLine)
      continue;
    llvm::SmallSetVector<int64_t, 4> lines;
    for (unsigned lane : llvm::seq(first, first + sharing))
      lines.insert(shape.offset(lane) & -abi::kCacheLine);
    Value pointer = address.getFirstPointer(first / b.gang.chunk);
    for (int64_t line : lines)
      LLVM::Prefetch::create(b, b.advance(pointer, line), /*rw=*/0, /*hint=*/3,
                             /*cache=*/1);
  }
}
