//===- ScalarizeLanes.cpp - Make one lane's code scalar -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Analysis/ShapeAnalysis.h"
#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"
#include "ptxjit/Transforms/Passes.h"
#include "ptxjit/Transforms/Utils.h"

namespace ptxjit {
#define GEN_PASS_DEF_SCALARIZELANES
#include "ptxjit/Transforms/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;

namespace {

/// Gives values from outside as they are in one lane of each chunk.
class LanePicker {
public:
  LanePicker(const ShapeAnalysis &shapes, Block *entry, unsigned position)
      : shapes(shapes), gang(shapes.getLattice().getGang()), position(position),
        b(entry->front().getLoc(), entry, entry->begin()) {}

  /// Null if that would take a vector.
  Value pick(Value value, unsigned depth = 0);

private:
  Value build(Value value, unsigned depth);

  const ShapeAnalysis &shapes;
  ptx::Gang gang;
  unsigned position;
  ptx::IntBuilder b;
  DenseMap<Value, Value> picked;
};

} // namespace

Value LanePicker::pick(Value value, unsigned depth) {
  if (auto entry = picked.find(value); entry != picked.end())
    return entry->second;
  Value built = build(value, depth);
  return picked[value] = built;
}

Value LanePicker::build(Value value, unsigned depth) {
  LaneShape shape = shapes.get(value);
  if (shape.isExact()) {
    if (!shape.pattern)
      return value;
    SmallVector<int64_t> steps;
    for (unsigned lane : llvm::seq(gang.width))
      steps.push_back(shape.offset(lane - lane % gang.chunk + position) -
                      shape.offset(lane));
    return b.add(value,
                 Value(ptx::LaneConstantOp::create(b, value.getType(), steps)));
  }
  Operation *op = value.getDefiningOp();
  if (!op || !op->hasTrait<OpTrait::Elementwise>() ||
      depth == budget::kOneLaneDepth)
    return {};
  IRMapping mapping;
  for (Value operand : op->getOperands()) {
    Value scalar = pick(operand, depth + 1);
    if (!scalar)
      return {};
    mapping.map(operand, scalar);
  }
  return b.clone(*op, mapping)
      ->getResult(cast<OpResult>(value).getResultNumber());
}

/// The one position in a chunk at which `condition` can be `wanted`.
static std::optional<unsigned> findOnlyPosition(const LaneShape &condition,
                                                bool wanted, ptx::Gang gang) {
  llvm::SmallSetVector<unsigned, 2> positions;
  if (condition.isConstant() && condition.pattern)
    for (unsigned lane : llvm::seq(gang.width))
      if (condition.valueAt(lane).isOne() == wanted)
        positions.insert(lane % gang.chunk);
  return positions.size() == 1 ? std::optional(positions.front())
                               : std::nullopt;
}

/// Rewrites the block `entry` to use one lane's values of all that it imports.
static void scalarize(Block *entry, unsigned position,
                      const ShapeAnalysis &shapes) {
  auto ops =
      llvm::to_vector(llvm::make_pointer_range(entry->without_terminator()));
  // These add the lane to the index of the gang's first thread.
  llvm::erase_if(ops, llvm::IsaPred<ptx::TrapOp, ptx::HostCallOp>);
  LanePicker picker(shapes, entry, position);
  for (Operation *op : ops)
    for (OpOperand &use : op->getOpOperands())
      if (use.get().getParentBlock() != entry)
        if (Value scalar = picker.pick(use.get()))
          use.set(scalar);
}

namespace {
struct ScalarizeLanesPass
    : ptxjit::impl::ScalarizeLanesBase<ScalarizeLanesPass> {
  void transform() override {
    func::FuncOp kernel = getOperation();
    ptx::Gang gang = ptx::Kernel(kernel).getGang();
    if (gang.width == 1 || kernel.getBody().hasOneBlock())
      return;
    normalizeLoops(kernel);
    FlowOrder order(kernel.getBody());
    ShapeAnalysis shapes(kernel, order);
    size_t ops = countOps(kernel.getBody());
    // Last first, so that no block imports a value that has no shape yet.
    for (Block *block : llvm::reverse(order.getBlocks())) {
      Block *pred = block->getSinglePredecessor();
      auto branch = dyn_cast_or_null<cf::CondBranchOp>(
          pred ? pred->getTerminator() : nullptr);
      if (!branch)
        continue;
      if (std::optional<unsigned> position =
              findOnlyPosition(shapes.get(branch.getCondition()),
                               branch.getTrueDest() == block, gang)) {
        scalarize(block, *position, shapes);
        ptx::count(kernel, ptx::Optimization::ScalarizedBlocks);
      }
    }
    if (countOps(kernel.getBody()) != ops)
      simplify(kernel);
  }
};
} // namespace
