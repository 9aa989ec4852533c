//===- Address.cpp - The parts of an address ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An offset into a window is valid only if it is small and positive. So a base
// that lies a small distance from a valid one can be read as a signed number
// and widened, with no test for wrapping.
//
//===----------------------------------------------------------------------===//

#include "Address.h"
#include "ptxjit/Target/Budgets.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace ptxjit;

static std::optional<int64_t> getSmallConstant(Value value) {
  APInt number;
  if (matchPattern(value, m_ConstantInt(&number)) && number.isSignedIntN(24))
    return number.getSExtValue();
  return std::nullopt;
}

Address::Address(GangBuilder &b, LaneValues &values, ptx::Space space,
                 Value address)
    : b(b), values(values), space(space), root(address) {
  if (auto sum = root.getDefiningOp<arith::AddIOp>()) {
    if (std::optional<int64_t> number = getSmallConstant(sum.getRhs())) {
      root = sum.getLhs();
      offset = *number;
    }
  }
  index = root;
  shape = values.chunkShapeOf(root);
  if (ptx::isWindowed(space) && shape.pattern &&
      !llvm::all_of(shape.pattern.asArrayRef(), llvm::isInt<30>))
    shape = {Level::Varying, LaneShape::Proof::Exact, {}, shape.base};
  if (!ptx::isWindowed(space) && !shape.isExact())
    splitIndex();
}

/// Takes a term or a factor off `index`, if it has one.
bool Address::peel() {
  Operation *op = index.getDefiningOp();
  if (isa_and_present<arith::AddIOp>(op) &&
      terms.size() < budget::kAddressTerms) {
    for (unsigned side : {0, 1}) {
      LaneShape term = values.chunkShapeOf(op->getOperand(side));
      if (term.isUniform(Level::Chunk) &&
          (!term.isConstant() || !terms.empty())) {
        terms.emplace_back(op->getOperand(side), scale);
        index = op->getOperand(1 - side);
        return true;
      }
    }
  }
  if (!isa_and_present<arith::MulIOp, arith::ShLIOp>(op))
    return false;
  int64_t number = getSmallConstant(op->getOperand(1)).value_or(0);
  if (number <= 0 || (isa<arith::ShLIOp>(op) && number >= 24))
    return false;
  int64_t product = isa<arith::MulIOp>(op) ? scale * number : scale << number;
  if (!llvm::isInt<25>(product))
    return false;
  scale = product;
  index = op->getOperand(0);
  return true;
}

void Address::splitIndex() {
  while (peel())
    continue;
  if (Operation *op = index.getDefiningOp();
      isa_and_present<arith::ExtSIOp, arith::ExtUIOp>(op) &&
      op->getOperand(0).getType().isInteger(32)) {
    isSigned = isa<arith::ExtSIOp>(op);
    index = op->getOperand(0);
  }
}

SmallVector<int64_t, 16> Address::getOffsets(unsigned chunk) const {
  return llvm::map_to_vector<16>(llvm::seq(b.gang.chunk), [&](unsigned lane) {
    return shape.offset(chunk * b.gang.chunk + lane);
  });
}

unsigned Address::findTwin(unsigned chunk) const {
  LaneShape own = values.shapeOf(root);
  if (own.level >= Level::Chunk || !own.pattern)
    return chunk;
  auto getLanes = [&](size_t of) {
    return own.pattern.asArrayRef().slice(of * b.gang.chunk, b.gang.chunk);
  };
  return *llvm::find_if(llvm::seq_inclusive(0U, chunk), [&](unsigned other) {
    return getLanes(other) == getLanes(chunk);
  });
}

std::optional<int64_t> Address::getPhase(unsigned alignment) const {
  llvm::KnownBits low = shape.base.trunc(llvm::Log2_32(alignment));
  if (shape.isVarying() || !low.isConstant())
    return std::nullopt;
  return (low.getConstant() + offset).getZExtValue();
}

/// The pointer for an index of 0.
Value Address::getOrigin(unsigned chunk) {
  if (ptx::isWindowed(space))
    return b.advance(b.windowPointer(space), offset);
  Value sum = b.i64(0);
  for (auto [term, factor] : terms)
    sum = b.add(b.mul(values.base(term, chunk), factor), sum);
  return b.advance(b.pointerTo(space, sum), offset);
}

Value Address::buildShapeTest(ArrayRef<Value> masks) {
  if (!shape.isLikely())
    return shape.isGuarded() ? values.holds(root) : Value();

  LaneShape expected = values.chunkShapeOf(index);
  Parts firsts;
  Parts strays = b.forEachChunk([&](unsigned chunk) {
    Value pattern = b.chunkConstant(index.getType(), [&](unsigned lane) {
      return expected.offset(chunk * b.gang.chunk + lane);
    });
    Value first = firsts.emplace_back(values.base(index, chunk));
    return b.bitAnd(b.compare(GangBuilder::Predicate::ne,
                              values.vector(index, chunk),
                              b.add(b.splat(first), pattern)),
                    masks[chunk]);
  });
  Value holds = b.bitNot(b.anyLane(strays));
  if (index.getType() == root.getType())
    return holds;
  return b.bitAnd(holds, values.buildNoWrapTest(firsts, expected, isSigned));
}

Value Address::getFirstPointer(unsigned chunk) {
  if (shape.isLikely())
    return b.advance(getOrigin(chunk), widen(values.base(index, chunk)), scale);
  // Chunks that share a base then differ only in a displacement.
  LaneShape own = values.shapeOf(root);
  bool shares = own.level < Level::Chunk;
  return b.advance(b.pointerTo(space, values.base(root, shares ? 0 : chunk)),
                   offset + (shares ? own.offset(chunk * b.gang.chunk) : 0));
}

Value Address::getPointers(unsigned chunk, int64_t extra) {
  if (shape.isExact()) {
    SmallVector<int64_t, 16> offsets = getOffsets(chunk);
    return b.advance(
        b.advance(getFirstPointer(chunk), extra),
        b.chunkConstant(b.getI64Type(),
                        [&](unsigned lane) { return offsets[lane]; }),
        1);
  }
  // A constant base can hang LLVM; see
  // llvm-patches/x86-scatter-constant-base.ll.
  if (!ptx::isWindowed(space) && terms.empty())
    return LLVM::IntToPtrOp::create(
        b, b.chunkType(b.pointerType()),
        b.add(values.vector(root, chunk), offset + extra));
  Value indices = values.vector(index, chunk);
  // CPUs gather by signed indices of 32 bits, as `advance` reads them, and take
  // twice the instructions for 64. So an unsigned one is counted from the
  // middle of its range.
  if (!isSigned) {
    indices = b.bitXor(indices, INT32_MIN);
    extra += scale << 31;
  }
  return b.advance(b.advance(getOrigin(chunk), extra), indices, scale);
}

std::function<Value(Value)> Address::spill() {
  if (llvm::any_of(llvm::make_first_range(terms), [&](Value term) {
        return !values.shapeOf(term).isUniform();
      }))
    return spillOr(Parts(b.gang.chunks(), b.splat(b.i1(true))), getOrigin(0));
  return [this, origin = getOrigin(0),
          indices = b.spill(values.vectors(index))](Value lane) {
    return b.advance(origin, widen(b.read(indices, lane)), scale);
  };
}

std::function<Value(Value)> Address::spillOr(ArrayRef<Value> masks,
                                             Value other) {
  auto toInteger = [&](Value pointer, Type type) -> Value {
    return LLVM::PtrToIntOp::create(b, type, pointer);
  };
  Value others = b.splat(toInteger(other, b.getI64Type()));
  auto pointers = b.spill(b.forEachChunk([&](unsigned chunk) {
    return b.select(masks[chunk],
                    toInteger(getPointers(chunk, 0), others.getType()), others);
  }));
  return [this, pointers](Value lane) {
    return b.pointerTo(ptx::Space::Generic, b.read(pointers, lane));
  };
}
