//===- Load.cpp - Loads and prefetches ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Access.h"
#include "ptxjit/ABI/Kernel.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace ptxjit;
using Values = GangBuilder::Values;

namespace {
class Load final : public Access {
public:
  Load(Lowering &lowering, ptx::LoadOp op) : Access(lowering, op) {}
  void run();

private:
  Values accessSpans(unsigned chunk, const Cover &cover) override;
  Values accessPieces(unsigned chunk, const Pieces &pieces,
                      Pieces::PointerTo pointerTo) override;
  Values accessScattered(unsigned chunk) override;
  Values accessByLane() override;
  Value read(unsigned chunk, const Span &span);
  Values readScalars(Value pointer);
  Values readVectors();
};
} // namespace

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
      b.gang.chunk * size != abi::kCacheLine || !hasKnownMask())
    return readSpan(b, access, type,
                    costs.hasMaskedLoad(size) || values.onRarePath);
  return readSpanByLines(b, access, type, skip / size);
}

Values Load::accessSpans(unsigned chunk, const Cover &cover) {
  Values spans;
  for (const Span &span : cover.spans)
    spans.push_back(read(chunk, span));
  return cover.network.build(b, spans);
}

Values Load::accessPieces(unsigned, const Pieces &pieces,
                          Pieces::PointerTo pointerTo) {
  Values out = pieces.read(b, pointerTo, type);
  return out.empty() ? Values(count, b.zero(b.chunkType(type))) : out;
}

Values Load::accessScattered(unsigned chunk) {
  Type vector = b.chunkType(type);
  Values out(count, b.zero(vector));
  for (auto [index, part] : llvm::enumerate(out))
    if (used[index])
      part = LLVM::masked_gather::create(
          b, vector, address.getPointers(chunk, int64_t(index) * size),
          getMask(chunk), part, 1);
  return out;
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
  auto parts = llvm::map_to_vector<4>(
      arrays, [&](GangBuilder::LaneArray array) { return b.reload(array); });
  Values out;
  for (unsigned chunk : llvm::seq(b.gang.chunks()))
    out.append(transpose(
        llvm::map_to_vector<4>(parts, [&](Parts &own) { return own[chunk]; }),
        /*toValues=*/false));
  return out;
}

Values Load::readVectors() {
  for (OpResult result : op->getResults())
    used[result.getResultNumber()] = !result.use_empty();
  Type narrow = type;
  unsigned bits = 8 * size, factor = widenElements();
  Values wide = accessVectors();
  if (factor == 1)
    return wide;
  Values out;
  for (Value word : wide)
    for (unsigned i : llvm::seq(factor))
      out.push_back(b.bitcast(b.resize(b.shr(word, i * bits), bits),
                              b.chunkType(narrow)));
  return out;
}

void Load::run() {
  LaneShape shape = values.shapeOf(op->getResult(0));
  unsigned parts = shape.level >= Level::Chunk ? b.gang.chunks() : 1;
  // All results of the first part, then all of the second, and so on.
  Values loaded;
  if (shape.isVarying()) {
    loaded = readVectors();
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
      loaded.append(readOnce(
          loaded, chunk, [&] { return readScalars(getSafePointer(chunk)); }));
  }

  for (OpResult result : op->getResults()) {
    Parts own;
    for (unsigned part : llvm::seq(parts))
      own.push_back(
          loaded[part * op->getNumResults() + result.getResultNumber()]);
    values.define(result, own);
  }
}

void ptxjit::lowerLoad(Lowering &lowering, ptx::LoadOp op) {
  Load(lowering, op).run();
  buildFence(lowering.b, op.getOrdering());
}

void ptxjit::lowerPrefetch(Lowering &lowering, ptx::PrefetchOp op) {
  GangBuilder &b = lowering.b;
  Address address(b, lowering.values, ptx::Space::Global, op.getAddress());
  LaneShape shape = lowering.values.shapeOf(op.getAddress());
  if (shape.isIrregular())
    return;
  // Lanes that share a base may share lines, too, and so may the narrow chunks
  // of one row.
  unsigned sharing = shape.level >= Level::Chunk ? b.gang.chunk : b.gang.width;
  unsigned row = ptx::Kernel(op->getParentOfType<func::FuncOp>()).getBlock()[0];
  for (unsigned first = 0; first < b.gang.width; first += sharing) {
    if (row && first % row * shape.offset(1) % abi::kCacheLine)
      continue;
    llvm::SmallSetVector<int64_t, 4> lines;
    for (unsigned lane : llvm::seq(first, first + sharing))
      lines.insert(shape.offset(lane) & -abi::kCacheLine);
    Value pointer = address.getFirstPointer(first / b.gang.chunk);
    for (int64_t line : lines)
      b.prefetch(b.advance(pointer, line));
  }
}
