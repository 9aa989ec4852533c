//===- Quotients.cpp - Values that runs of lanes share --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A division by a constant has many spellings, so none is matched. The ops are
// run on the first indices instead, to see how long their result stays the
// same.
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Analysis/Quotients.h"
#include "ptxjit/Analysis/Divergence.h"
#include "ptxjit/Analysis/Induction.h"
#include "ptxjit/Target/Budgets.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace ptxjit;

/// Shorter rows are not worth a vector, and longer ones count as this long.
static constexpr int64_t kShortestRow = 4, kLongestRow = 4096;

bool ptxjit::isRemainder(Operation *op) {
  return isa<arith::RemSIOp, arith::RemUIOp>(op);
}

/// What `value` is in `lane` of an endless gang whose indices start at 0. Null
/// unless it follows from those and from constants, by as many ops as there is
/// `room` for.
IntegerAttr Quotients::sample(Value value, int64_t lane, unsigned &room) const {
  if (IntegerAttr number; matchPattern(value, m_Constant(&number)))
    return number;
  auto type = dyn_cast<IntegerType>(value.getType());
  Operation *op = value.getDefiningOp();
  if (!type || type.getWidth() > 64)
    return {};
  if (LaneShape shape = shapes.get(value); shape.isExact()) {
    uint64_t stride = shape.getStride().value_or(0);
    return stride ? IntegerAttr::get(
                        type, APInt(64, stride * lane).trunc(type.getWidth()))
                  : nullptr;
  }
  if (!op || !op->hasTrait<OpTrait::Elementwise>() ||
      op->getNumResults() != 1 || room == 0)
    return {};
  --room;
  SmallVector<Attribute, 3> operands;
  for (Value operand : op->getOperands())
    if (!operands.emplace_back(sample(operand, lane, room)))
      return {};
  return dyn_cast_if_present<IntegerAttr>(evaluate(op, operands));
}

/// How many of the first lanes share the quotient of `op`, or 0.
unsigned Quotients::measureRow(Operation *op) const {
  APInt divisor;
  if (!matchPattern(op->getOperand(1), m_ConstantInt(&divisor)) ||
      divisor.isZero())
    return 0;
  auto getQuotient = [&](int64_t lane) -> std::optional<APInt> {
    unsigned room = budget::kQuotientSources;
    IntegerAttr number = sample(
        isRemainder(op) ? op->getOperand(0) : op->getResult(0), lane, room);
    if (!number)
      return std::nullopt;
    return isRemainder(op) ? number.getValue().udiv(divisor)
                           : number.getValue();
  };
  std::optional<APInt> first = getQuotient(0);
  auto isInRow = [&](int64_t lane) { return getQuotient(lane) == first; };
  if (!first || !llvm::all_of(llvm::seq(kShortestRow), isInRow))
    return 0;
  int64_t end = kShortestRow;
  while (end < kLongestRow && isInRow(end))
    end *= 2;
  return *llvm::partition_point(llvm::seq(end / 2, end), isInRow);
}

/// Whether `op` is only a step towards a quotient, as the upper half of a
/// product is.
static bool isShiftedOn(Operation *op) {
  return llvm::all_of(op->getUsers(), [](Operation *user) {
    return isa<arith::TruncIOp>(user)
               ? isShiftedOn(user)
               : isa<arith::ShRSIOp, arith::ShRUIOp>(user) &&
                     matchPattern(user->getOperand(1), m_Constant());
  });
}

Quotients::Quotients(const FlowOrder &order, const ShapeAnalysis &shapes)
    : shapes(shapes) {
  auto isShared = [&](Value value) {
    return shared.contains(value) || shapes.get(value).isUniform();
  };
  for (Block *block : order.getBlocks()) {
    for (Operation &op : *block) {
      if (auto load = dyn_cast<ptx::LoadOp>(op);
          load && shared.contains(load.getAddress()))
        shared.insert_range(load.getValues());
      if (!op.hasTrait<OpTrait::Elementwise>() ||
          !shapes.get(op.getResult(0)).isVarying())
        continue;
      if (llvm::all_of(op.getOperands(), isShared)) {
        shared.insert(op.getResult(0));
      } else if (isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp,
                     arith::RemUIOp, arith::ShRSIOp, arith::ShRUIOp,
                     arith::AndIOp>(op)) {
        if (unsigned length = isShiftedOn(&op) ? 0 : measureRow(&op)) {
          rows[&op] = length;
          if (!isRemainder(&op))
            shared.insert(op.getResult(0));
        }
      }
    }
  }
}

double Quotients::countRowEnds(ArrayRef<Operation *> ops) const {
  unsigned width = shapes.getLattice().getGang().width;
  llvm::SmallDenseSet<std::pair<Value, unsigned>> seen;
  double ends = 0;
  for (Operation *op : ops) {
    // `sample` has found that all ways back end at an index or a constant.
    Value index = op->getOperand(0);
    while (!shapes.get(index).isExact())
      index = index.getDefiningOp()->getOperand(0);
    unsigned length = getRowLength(op);
    bool isAligned =
        length % width == 0 &&
        shapes.get(index).base.countMinTrailingZeros() >= llvm::Log2_32(width);
    if (!isAligned && seen.insert({index, length}).second)
      ends += double(width) / length;
  }
  return ends;
}

SmallVector<Operation *> Quotients::findBehind(Value address) const {
  auto isVarying = [&](Value value) { return shapes.get(value).isVarying(); };
  SetVector<Value> sources;
  sources.insert(address);
  SmallVector<Operation *> found;
  for (size_t next = 0; next < sources.size(); ++next) {
    Value value = sources[next];
    Operation *op = value.getDefiningOp();
    if (next == budget::kAddressSources)
      return {};
    if (!isVarying(value))
      continue;
    if (!op) {
      for (BlockOperand &edge : value.getParentBlock()->getUses())
        sources.insert(
            getIncomingValue(edge, cast<BlockArgument>(value).getArgNumber()));
    } else if (rows.contains(op)) {
      found.push_back(op);
    } else if (auto load = dyn_cast<ptx::LoadOp>(op);
               load && shared.contains(value)) {
      sources.insert(load.getAddress());
    } else if ((op->hasTrait<OpTrait::Elementwise>() ||
                isa<ptx::BlendOp>(op)) &&
               llvm::any_of(op->getOperands(), isVarying)) {
      sources.insert_range(op->getOperands());
    } else {
      return {};
    }
  }
  return found;
}
