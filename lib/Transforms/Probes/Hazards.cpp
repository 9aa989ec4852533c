//===- Hazards.cpp - Which reads could race with a write ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Hazards.h"
#include "InsertProbes.h"
#include "ptxjit/Dialect/PTX/PTXAttrs.h"

using namespace mlir;
using namespace ptxjit;
using ptx::IntBuilder;
using ptx::Space;

/// The space that a generic address seems to be in, if there is a clue.
static Space resolve(Space space, Operation *origin) {
  if (space != Space::Generic || !origin)
    return space;
  if (isa<ptx::ToGenericOp>(origin))
    return Space::Shared;
  return isa<ptx::VariableOp>(origin) ? Space::Local : Space::Global;
}

Hazards::Hazards(func::FuncOp function, RangeTable ranges)
    : function(function), ranges(ranges),
      isWholeKernel(
          function->hasAttr(ptx::kKernelAttr) &&
          llvm::none_of(function.getOps(), llvm::IsaPred<CallOpInterface>)) {
  findPhases();
  for (Operation &op : function.getOps()) {
    ptx::Accesses accesses = ptx::getAccesses(&op);
    if (ptx::isCopy(&op))
      hasCopies = true;
    else if (!accesses.empty() && accesses[0].writes && accesses[0].isWeak())
      noteWrite(&op, accesses[0].space, accesses[0].address);
  }
}

void Hazards::findPhases() {
  for (Operation &op : function.getOps()) {
    phases.insert(&op);
    for (Block *next : op.getSuccessors())
      phases.unionSets(&op, &next->front());
    // All threads wait at such a barrier, and by this very instruction.
    auto barrier = dyn_cast<ptx::BarrierOp>(op);
    bool endsPhase = barrier && isAligned(barrier) && !barrier.getCount();
    if (op.getNextNode() && !endsPhase)
      phases.unionSets(&op, op.getNextNode());
  }
}

void Hazards::noteWrite(Operation *op, Space space, Value address) {
  Operation *origin = findOrigin(address);
  space = resolve(space, origin);
  if (space == Space::Shared || space == Space::Generic)
    writingPhases.insert(phases.getLeaderValue(op));
  if (space != Space::Global && space != Space::Generic)
    return;
  if (origin)
    writtenRanges.insert(ranges.getIndex(origin));
  else
    writesAnywhere = true;
}

/// Parameters may point into the same allocation, or into none that is known.
Value Hazards::mayBeWritten(unsigned range) {
  Value &answer = answers[range];
  if (answer)
    return answer;
  auto b = IntBuilder(function.getLoc(), &function.front().front());
  auto equal = [&](Value lhs, auto rhs) {
    return b.compare(IntBuilder::Predicate::eq, lhs, rhs);
  };
  Value start = ranges.readStart(b, range);
  answer = equal(start, 0);
  for (unsigned written : writtenRanges) {
    Value other = ranges.readStart(b, written);
    answer = b.bitOr(answer, b.bitOr(equal(other, 0), equal(other, start)));
  }
  return answer;
}

Value Hazards::mayRace(IntBuilder &b, Operation *op, Space space,
                       Value address) {
  if (!isWholeKernel)
    return b.i1(true);
  Operation *origin = findOrigin(address);
  space = resolve(space, origin);
  if (space == Space::Shared)
    return b.i1(hasCopies || writingPhases.contains(phases.getLeaderValue(op)));
  if (!origin || writesAnywhere)
    return b.i1(true);
  unsigned range = ranges.getIndex(origin);
  return writtenRanges.contains(range) ? b.i1(true) : mayBeWritten(range);
}
