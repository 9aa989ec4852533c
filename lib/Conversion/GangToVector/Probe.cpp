//===- Probe.cpp - One call of the runtime for many lanes -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/ABI/Probe.h"
#include "Lowering.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

#include <bit>

using namespace mlir;
using namespace ptxjit;
using abi::ProbeRecord;
using Predicate = arith::CmpIPredicate;

namespace {

/// Tests the accesses of an `abi::Probe::Bounds`.
class BoundsTest {
public:
  BoundsTest(Lowering &lowering, ptx::HostCallOp op, int64_t size)
      : b(lowering.b), values(lowering.values), op(op),
        address(op.getInputs()[1]), start(op.getInputs()[2]),
        bytes(op.getInputs()[3]), size(size) {}

  /// A few scalar ops, which look at idle lanes too. Null if there is no shape.
  Value passesByShape();
  Value passesByLane();

private:
  /// Whether `span` bytes from `first` are aligned and inside the range.
  Value fits(Value first, int64_t span, Value from, Value count) {
    Value room = b.sub(b.binary<arith::MaxUIOp>(count, span - 1), span - 1);
    return b.bitAnd(b.compare(Predicate::ult, b.sub(first, from), room),
                    b.compare(Predicate::eq, b.bitAnd(first, size - 1), 0));
  }

  GangBuilder &b;
  LaneValues &values;
  ptx::HostCallOp op;
  Value address, start, bytes;
  int64_t size;
};

} // namespace

Value BoundsTest::passesByShape() {
  constexpr int64_t kMaxOffset = int64_t{1} << 40;
  LaneShape shape = values.shapeOf(address);
  if (shape.isVarying() || !values.shapeOf(start).isUniform() ||
      !values.shapeOf(bytes).isUniform())
    return {};
  unsigned lanes = shape.level == Level::Chunk ? b.gang.chunk : b.gang.width;
  Value passes = shape.isGuarded() ? values.holds(address) : b.i1(true);
  for (unsigned first = 0; first < b.gang.width; first += lanes) {
    int64_t least = 0, most = 0;
    for (unsigned lane : llvm::seq(first, first + lanes)) {
      int64_t offset = shape.offset(lane);
      if (offset % size || offset < -kMaxOffset || offset > kMaxOffset)
        return {};
      least = std::min(least, offset);
      most = std::max(most, offset);
    }
    Value lowest = b.add(values.base(address, first / b.gang.chunk), least);
    passes = b.bitAnd(fits(lowest, most - least + size, values.base(start),
                           values.base(bytes)),
                      passes);
  }
  return passes;
}

Value BoundsTest::passesByLane() {
  Parts masks = values.masks(op);
  return b.bitNot(b.anyLane(b.forEachChunk([&](unsigned chunk) {
    return b.bitAnd(b.bitNot(fits(values.vector(address, chunk), size,
                                  values.vector(start, chunk),
                                  values.vector(bytes, chunk))),
                    masks[chunk]);
  })));
}

static void call(Lowering &lowering, ptx::HostCallOp op,
                 LLVM::LLVMFuncOp callee) {
  GangBuilder &b = lowering.b;
  LaneValues &values = lowering.values;
  Value record = b.scratch(sizeof(ProbeRecord));
  auto set = [&](size_t offset, Value value) {
    b.write(b.advance(record, int64_t(offset)), value);
  };
  set(offsetof(ProbeRecord, site), values.base(op.getInputs().front()));
  Value lanes = values.laneBits(op);
  auto rows = llvm::map_to_vector(op.getInputs().drop_front(), [&](Value row) {
    return b.spill(values.vectors(row)).pointer;
  });
  for (int64_t first = 0; first < b.gang.width; first += abi::kWarpSize) {
    set(offsetof(ProbeRecord, lanes),
        b.resize(b.resize(b.shr(lanes, first), abi::kWarpSize), 64));
    for (auto [index, row] : llvm::enumerate(rows))
      set(offsetof(ProbeRecord, rows) + index * sizeof(void *),
          b.advance(row, first * int64_t(sizeof(uint64_t))));
    Value thread = b.add(values.base(op.getThread()), first);
    LLVM::CallOp::create(b, callee,
                         ValueRange{b.getContextPointer(), thread, record});
  }
}

void ptxjit::lowerProbe(Lowering &lowering, ptx::HostCallOp op,
                        LLVM::LLVMFuncOp callee) {
  auto site = std::bit_cast<abi::ProbeSite>(
      getConstantIntValue(op.getInputs().front()).value_or(0));
  Value skip;
  if (site.kind == abi::Probe::Bounds) {
    BoundsTest test(lowering, op, site.size);
    skip = test.passesByShape();
    skip = skip ? skip : test.passesByLane();
  } else if (Value any = lowering.values.anyLane(op, std::nullopt)) {
    skip = lowering.b.bitNot(any);
  } else {
    return call(lowering, op, callee);
  }
  lowering.b.choosePath(
      skip, [] { return GangBuilder::Values(); },
      [&] {
        lowering.values.onRarePath = true;
        call(lowering, op, callee);
        lowering.values.onRarePath = false;
        return GangBuilder::Values();
      });
}
