//===- PTXOps.cpp - Verifiers and folders of ptx ops ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Dialect/PTX/PTXDialect.h"
#include "ptxjit/Dialect/PTX/Stages.h"

#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace ptxjit;
using namespace ptxjit::ptx;

#define GET_OP_CLASSES
#include "ptxjit/Dialect/PTX/PTXOps.cpp.inc"

OpFoldResult BlendOp::fold(FoldAdaptor adaptor) {
  if (getWritten() == getKept() || matchPattern(getPredicate(), m_One()) ||
      getKept().getDefiningOp<UndefOp>())
    return getWritten();
  if (matchPattern(getPredicate(), m_Zero()) ||
      getWritten().getDefiningOp<UndefOp>())
    return getKept();
  return {};
}

OpFoldResult AnyOp::fold(FoldAdaptor adaptor) { return adaptor.getPredicate(); }

static LogicalResult verifyWindowed(Operation *op, Space space) {
  if (isWindowed(space))
    return success();
  return op->emitOpError() << "needs a space with a window, but '"
                           << stringifySpace(space) << "' has none";
}

LogicalResult WindowOp::verify() {
  if (getSpace() == Space::Generic)
    return emitOpError("needs a particular state space");
  return success();
}

LogicalResult ToGenericOp::verify() {
  return verifyWindowed(*this, getSpace());
}

LogicalResult FromGenericOp::verify() {
  return verifyWindowed(*this, getSpace());
}

template <typename OpT>
static LogicalResult verifyAccess(OpT op, TypeRange values, bool writes) {
  Space space = op.getSpace();
  unsigned wanted = isWindowed(space) ? 32 : 64;
  if (op.getAddress().getType().getWidth() != wanted)
    return op.emitOpError()
           << "needs an i" << wanted << " address in '" << stringifySpace(space)
           << "', but has " << op.getAddress().getType();
  if (writes && isReadOnly(space))
    return op.emitOpError()
           << "cannot write to '" << stringifySpace(space) << "'";
  if (values.empty() || !llvm::all_equal(values))
    return op.emitOpError("needs one or more values, all of one type");
  Type type = values.front();
  if (!type.isIntOrFloat() || type.getIntOrFloatBitWidth() % 8)
    return op.emitOpError() << "needs whole bytes, but has " << type;
  return success();
}

LogicalResult LoadOp::verify() {
  return verifyAccess(*this, getValues().getTypes(), /*writes=*/false);
}

LogicalResult StoreOp::verify() {
  return verifyAccess(*this, getValues().getTypes(), /*writes=*/true);
}

LogicalResult AtomicOp::verify() {
  if (getKind() == AtomicKind::AddF) {
    if (!getType().isInteger(32) && !getType().isInteger(64))
      return emitOpError("needs the bits of an f32 or an f64");
    if (getSpace() == Space::Generic && getType().isInteger(32))
      return emitOpError("needs a particular state space to add an f32");
  }
  return verifyAccess(*this, getResult().getType(), /*writes=*/true);
}

LogicalResult AtomicUpdateOp::verify() {
  Type type = getResult().getType();
  SmallVector<Type> wanted{type};
  llvm::append_range(wanted, getInputs().getTypes());
  Block &body = getBody().front();
  if (!llvm::equal(body.getArgumentTypes(), wanted))
    return emitOpError("needs a body that takes the old value and the inputs");
  auto yield = dyn_cast_or_null<YieldOp>(body.empty() ? nullptr : &body.back());
  if (!yield || yield.getValue().getType() != type)
    return emitOpError() << "needs a body that yields " << type;
  return verifyAccess(*this, type, /*writes=*/true);
}

static LogicalResult verifyMbarrier(auto op, bool writes = true) {
  return verifyAccess(op, Type(IntegerType::get(op.getContext(), 64)), writes);
}

LogicalResult MbarrierInitOp::verify() { return verifyMbarrier(*this); }
LogicalResult MbarrierInvalOp::verify() { return verifyMbarrier(*this); }
LogicalResult MbarrierExpectOp::verify() { return verifyMbarrier(*this); }
LogicalResult MbarrierCompleteOp::verify() { return verifyMbarrier(*this); }

LogicalResult MbarrierArriveOp::verify() {
  if (getOrdering() != Ordering::Relaxed && getOrdering() != Ordering::Release)
    return emitOpError()
           << "needs the ordering 'relaxed' or 'release', but has '"
           << stringifyOrdering(getOrdering()) << "'";
  return verifyMbarrier(*this);
}

LogicalResult MbarrierTestOp::verify() {
  if (getParity() != getPhase().getType().isInteger(32))
    return emitOpError("needs an i64 state, or 'parity' and an i32");
  return verifyMbarrier(*this, /*writes=*/false);
}

LogicalResult BarrierOp::verify() {
  if (bool(getVote()) != bool(getVotes()))
    return emitOpError("has a result exactly when it takes a vote");
  if (getArrive() && (getVote() || !getCount()))
    return emitOpError("with 'arrive' needs a count and takes no vote");
  return success();
}

abi::Wait WarpSyncOp::getWait() { return abi::Wait::WarpSync; }
abi::Wait ShuffleOp::getWait() { return abi::Wait::Shuffle; }
abi::Wait VoteOp::getWait() { return abi::Wait::Vote; }
abi::Wait MatchOp::getWait() { return abi::Wait::Match; }

abi::Wait ReduceOp::getWait() {
  switch (getKind()) {
  case ReduceKind::Add:
    return abi::Wait::ReduceAdd;
  case ReduceKind::And:
    return abi::Wait::ReduceAnd;
  case ReduceKind::Or:
    return abi::Wait::ReduceOr;
  case ReduceKind::Xor:
    return abi::Wait::ReduceXor;
  case ReduceKind::MinS:
    return abi::Wait::ReduceMinS;
  case ReduceKind::MaxS:
    return abi::Wait::ReduceMaxS;
  case ReduceKind::MinU:
    return abi::Wait::ReduceMinU;
  case ReduceKind::MaxU:
    return abi::Wait::ReduceMaxU;
  }
  llvm_unreachable("unknown reduction");
}

Lifetime SpecialRegisterOp::getLifetime() {
  // The function's verifier asks before the op's own has run.
  if (getRegAttr() && readsAxis(*this, kThreadIndex))
    return {Stage::Lowering, "ptx-specialize"};
  return {Stage::Masked, "ptx-vectorize"};
}

static LogicalResult verifyLanes(Operation *op, ArrayRef<int64_t> lanes) {
  auto function = op->getParentOfType<func::FuncOp>();
  GangAttr gang = function ? getFact<GangAttr>(function) : nullptr;
  if (!gang)
    return op->emitOpError("needs a function that runs in gangs");
  if (lanes.size() != gang.getWidth())
    return op->emitOpError() << "needs a number for each of " << gang.getWidth()
                             << " lanes, but has " << lanes.size();
  return success();
}

LogicalResult LaneConstantOp::verify() {
  return verifyLanes(*this, getValues());
}

LogicalResult ExpectOp::verify() { return verifyLanes(*this, getPattern()); }

static LogicalResult verifyThread(Operation *op, Value thread) {
  auto function = op->getParentOfType<func::FuncOp>();
  if (!thread && function && getStage(function) >= Stage::Gang)
    return op->emitOpError("needs the thread's index once it runs in a gang");
  return success();
}

LogicalResult TrapOp::verify() { return verifyThread(*this, getThread()); }

LogicalResult HostCallOp::verify() { return verifyThread(*this, getThread()); }
