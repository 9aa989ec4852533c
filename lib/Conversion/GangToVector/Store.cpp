//===- Store.cpp - Stores -------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Access.h"
#include "ptxjit/Target/Budgets.h"

using namespace mlir;
using namespace ptxjit;
using Values = GangBuilder::Values;

namespace {
class Store final : public Access {
public:
  Store(Lowering &lowering, ptx::StoreOp op)
      : Access(lowering, op), stored(op.getValues()) {}
  void run();

private:
  Values accessSpans(unsigned chunk, const Cover &cover) override;
  Values accessPieces(unsigned chunk, const Pieces &pieces,
                      Pieces::PointerTo pointerTo) override;
  Values accessScattered(unsigned chunk) override;
  Values accessByLane() override;
  Values getVectors(unsigned chunk);
  void writeScalars(Value pointer, ArrayRef<Value> scalars);
  bool setsFlag();
  void writeOnce(std::optional<unsigned> chunk);

  ValueRange stored;
};
} // namespace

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

Values Store::getVectors(unsigned chunk) {
  auto vectors = llvm::map_to_vector<6>(
      stored, [&](Value value) { return values.vector(value, chunk); });
  size_t factor = stored.size() / count, bits = 8 * size / factor;
  if (factor == 1)
    return vectors;
  Values words(count, b.zero(b.chunkType(type)));
  for (auto [index, vector] : llvm::enumerate(vectors)) {
    Value field = b.bitcast(vector, b.chunkType(b.getIntegerType(bits)));
    words[index / factor] =
        b.bitOr(b.shl(b.resize(field, 8 * size), index % factor * bits),
                words[index / factor]);
  }
  return words;
}

Values Store::accessSpans(unsigned chunk, const Cover &cover) {
  Values all = cover.network.build(b, getVectors(chunk));
  for (auto [span, data] : llvm::zip(cover.spans, all)) {
    SpanAccess access = getSpanAccess(chunk, span);
    if (access.mask && blends())
      blendSpan(b, access, data, /*isMapped=*/space == ptx::Space::Frame);
    else
      writeSpan(b, access, data, costs.hasQuickMaskedStores);
  }
  return {};
}

Values Store::accessPieces(unsigned chunk, const Pieces &pieces,
                           Pieces::PointerTo pointerTo) {
  pieces.write(b, pointerTo, getVectors(chunk));
  return {};
}

Values Store::accessScattered(unsigned chunk) {
  LLVM::masked_scatter::create(b, getVectors(chunk).front(),
                               address.getPointers(chunk, 0), getMask(chunk),
                               1);
  return {};
}

Values Store::accessByLane() {
  auto pointerOf = address.spill();
  SmallVector<Parts> parts(count);
  for (unsigned chunk : llvm::seq(b.gang.chunks()))
    for (auto [index, vector] :
         llvm::enumerate(transpose(getVectors(chunk), /*toValues=*/true)))
      parts[index].push_back(vector);
  auto arrays = llvm::map_to_vector<4>(
      parts, [&](const Parts &own) { return b.spill(own); });
  b.forEachLane(values.laneBits(op), [&](Value lane) {
    writeScalars(
        pointerOf(lane),
        llvm::map_to_vector<4>(arrays, [&](GangBuilder::LaneArray array) {
          return b.read(array, lane);
        }));
  });
  return {};
}

/// Whether `value` is the same in all threads of the grid.
static bool isFixed(Value value, unsigned depth = 0) {
  Operation *op = value.getDefiningOp();
  if (auto window = dyn_cast_if_present<ptx::WindowOp>(op))
    return window.getSpace() == ptx::Space::Global;
  return op &&
         (isa<arith::ConstantOp>(op) || ptx::isParameterLoad(op) ||
          (op->hasTrait<OpTrait::Elementwise>() &&
           depth < budget::kAddressTerms &&
           llvm::all_of(
               op->getOperands(),
               [&](Value operand) { return isFixed(operand, depth + 1); })));
}

/// Whether any thread that comes here stores the same to the same place, as in
/// `*changed = true`.
bool Store::setsFlag() {
  return !ptx::isWindowed(space) && !isIndivisible() && count == 1 &&
         isFixed(cast<ptx::StoreOp>(*op).getAddress()) && isFixed(stored[0]);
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
  Value pointer = getSafePointer(chunk);
  // Workers would take the cache line from each other with every store. One
  // that changes nothing is as if it had come right after the one before.
  if (setsFlag()) {
    ptx::count(op, ptx::Optimization::TestedFlags);
    Value bits = b.bits(scalars[0]);
    pointer = b.select(b.eq(b.read(pointer, bits.getType()), bits),
                       b.scratch(size), pointer);
  }
  writeScalars(pointer, scalars);
}

void Store::run() {
  if (address.isUniform())
    return writeOnce(std::nullopt);
  if (address.getShape().isUniform(Level::Chunk)) {
    for (unsigned chunk : llvm::seq(b.gang.chunks()))
      writeOnce(chunk);
    return;
  }
  widenElements();
  accessVectors();
}

void ptxjit::lowerStore(Lowering &lowering, ptx::StoreOp op) {
  buildFence(lowering.b, op.getOrdering());
  Store(lowering, op).run();
}
