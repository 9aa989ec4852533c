//===- RuntimeCalls.cpp - Ops that deal with the runtime ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lowering.h"
#include "ptxjit/ABI/Clocks.h"
#include "ptxjit/ABI/Probe.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace ptxjit;
using abi::BlockContext;

static size_t getOffset(ptx::SpecialRegister reg) {
  using Register = ptx::SpecialRegister;
  switch (reg) {
  case Register::NtidX:
    return offsetof(BlockContext, ntid[0]);
  case Register::NtidY:
    return offsetof(BlockContext, ntid[1]);
  case Register::NtidZ:
    return offsetof(BlockContext, ntid[2]);
  case Register::CtaidX:
    return offsetof(BlockContext, ctaid[0]);
  case Register::CtaidY:
    return offsetof(BlockContext, ctaid[1]);
  case Register::CtaidZ:
    return offsetof(BlockContext, ctaid[2]);
  case Register::NctaidX:
    return offsetof(BlockContext, nctaid[0]);
  case Register::NctaidY:
    return offsetof(BlockContext, nctaid[1]);
  case Register::NctaidZ:
    return offsetof(BlockContext, nctaid[2]);
  case Register::DynamicSharedBytes:
    return offsetof(BlockContext, dynamicSharedBytes);
  case Register::Worker:
    return offsetof(BlockContext, worker);
  case Register::Workers:
    return offsetof(BlockContext, workers);
  case Register::GridId:
    return offsetof(BlockContext, gridId);
  case Register::WorkspaceHigh:
    return offsetof(BlockContext, workspaceHigh);
  case Register::WorkspaceLow:
    return offsetof(BlockContext, workspaceLow);
  case Register::ClusterX:
    return offsetof(BlockContext, cluster[0]);
  case Register::ClusterY:
    return offsetof(BlockContext, cluster[1]);
  case Register::ClusterZ:
    return offsetof(BlockContext, cluster[2]);
  case Register::ClusterRank:
    return offsetof(BlockContext, clusterRank);
  case Register::IsExplicitCluster:
    return offsetof(BlockContext, isExplicitCluster);
  case Register::ResumeRegion:
    return offsetof(BlockContext, resumeRegion);
  case Register::ResumeThread:
    return offsetof(BlockContext, resumeThread);
  case Register::ResumeLanes:
    return offsetof(BlockContext, resumeLanes);
  case Register::TidX:
  case Register::TidY:
  case Register::TidZ:
    break;
  }
  llvm_unreachable("ptx-specialize replaces %tid");
}

void ptxjit::lowerSpecialRegister(Lowering &lowering,
                                  ptx::SpecialRegisterOp op) {
  lowering.values.define(
      op, lowering.b.contextField(getOffset(op.getReg()), op.getType()));
}

static abi::Status getStatus(ptx::Fault fault) {
  switch (fault) {
  case ptx::Fault::Trap:
    return abi::Status::Trap;
  case ptx::Fault::Assert:
    return abi::Status::Assert;
  case ptx::Fault::StackOverflow:
    return abi::Status::StackOverflow;
  case ptx::Fault::InvalidCall:
    return abi::Status::InvalidCall;
  case ptx::Fault::OutsideSurface:
    return abi::Status::OutsideSurface;
  case ptx::Fault::Misaligned:
    return abi::Status::Misaligned;
  }
  llvm_unreachable("unknown fault");
}

/// A condition of `guard` that all lanes agree on, or null. A test of alignment
/// has one, beneath the access's own guard and its block's mask.
static Value findUniformCondition(const LaneValues &values, Value guard) {
  constexpr unsigned kMaxDepth = 2;
  for (unsigned depth = 0; guard && depth < kMaxDepth; ++depth) {
    auto both = guard.getDefiningOp<arith::AndIOp>();
    guard = both ? both.getLhs() : Value();
    if (guard && values.shapeOf(guard).isUniform())
      return guard;
  }
  return {};
}

/// Returns `status` for the lowest of the `lanes`, which count from `thread`.
static void reportFault(GangBuilder &b, Value status, Value line, Value thread,
                        Value lanes) {
  auto report = [&](size_t field, Value value) {
    b.write(b.advance(b.getContextPointer(), int64_t(field)), value);
  };
  report(offsetof(BlockContext, faultLine), line);
  report(offsetof(BlockContext, faultThread),
         b.add(thread, b.resize(b.firstLane(lanes), 32)));
  func::ReturnOp::create(b, status);
}

/// The operands of `reportFault`.
static std::array<Value, 4> describeFault(Lowering &lowering, ptx::TrapOp op) {
  GangBuilder &b = lowering.b;
  return {b.i32(int64_t(getStatus(op.getFault()))),
          b.i32(ptx::getLine(op.getLoc())),
          lowering.values.base(op.getThread()), lowering.values.laneBits(op)};
}

static void lowerCompactTrap(Lowering &lowering, ptx::TrapOp op) {
  GangBuilder &b = lowering.b;
  std::array<Value, 4> fault = describeFault(lowering, op);
  Block *&trap = lowering.trap;
  if (!trap) {
    OpBuilder::InsertionGuard guard(b);
    trap = b.addBlock(ValueRange(fault));
    b.setInsertionPointToEnd(trap);
    reportFault(b, trap->getArgument(0), trap->getArgument(1),
                trap->getArgument(2), trap->getArgument(3));
  }
  Block *rest = b.addBlock();
  cf::CondBranchOp::create(b, b.ne(fault.back(), 0), trap, fault, rest,
                           ValueRange());
  b.setInsertionPointToEnd(rest);
}

void ptxjit::lowerTrap(Lowering &lowering, ptx::TrapOp op) {
  GangBuilder &b = lowering.b;
  LaneValues &values = lowering.values;
  if (Value guard = op.getGuard(); guard && values.shapeOf(guard).isUniform() &&
                                   values.shapeOf(guard).base.isZero())
    return;
  if (b.isCompact)
    return lowerCompactTrap(lowering, op);
  Block *rest = b.addBlock();
  auto goOnUnless = [&](Value condition) {
    Block *next = b.addBlock();
    cf::CondBranchOp::create(b, condition, next, rest)
        .setBranchWeights(ArrayRef({0, 1}));
    b.setInsertionPointToEnd(next);
  };
  if (Value scalar = findUniformCondition(values, op.getGuard()))
    goOnUnless(values.base(scalar));
  Value any = values.anyLane(op);
  goOnUnless(any ? any : b.i1(true));

  llvm::SaveAndRestore rare(values.onRarePath, true);
  auto [status, line, thread, lanes] = describeFault(lowering, op);
  reportFault(b, status, line, thread, lanes);
  b.setInsertionPointToEnd(rest);
}

LLVM::LLVMFuncOp ptxjit::declareHostFunction(GangBuilder &b, StringRef callee) {
  auto module = b.getEntry()->getParentOp()->getParentOfType<ModuleOp>();
  std::string name = (abi::kHostFunctionPrefix + callee).str();
  if (auto known = module.lookupSymbol<LLVM::LLVMFuncOp>(name))
    return known;
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(module.getBody());
  return LLVM::LLVMFuncOp::create(
      b, name,
      LLVM::LLVMFunctionType::get(
          b.getI64Type(), {b.pointerType(), b.getI32Type(), b.pointerType()}));
}

void ptxjit::lowerHostCall(Lowering &lowering, ptx::HostCallOp op) {
  GangBuilder &b = lowering.b;
  LaneValues &values = lowering.values;
  LLVM::LLVMFuncOp callee = declareHostFunction(b, op.getCallee());
  if (op.getCallee() == abi::kProbeFunction)
    return lowerProbe(lowering, op, callee);
  // Lanes in step read a clock at one moment, as they do on a GPU.
  if (op.getCallee() == abi::kClockFunction ||
      op.getCallee() == abi::kTimerFunction) {
    Value time =
        LLVM::CallOp::create(
            b, callee,
            ValueRange{b.getContextPointer(), values.base(op.getThread()),
                       LLVM::ZeroOp::create(b, b.pointerType())})
            .getResult();
    return values.define(op.getResult(), Parts(b.gang.chunks(), b.splat(time)));
  }
  GangBuilder::LaneArray results = b.makeArray(b.getI64Type());
  Value arguments = b.scratch(sizeof(uint64_t) * (op.getInputs().size() + 1));
  SmallVector<std::pair<Value, GangBuilder::LaneArray>> varying;
  for (auto [index, input] : llvm::enumerate(op.getInputs())) {
    Value place = b.advance(arguments, int64_t(sizeof(uint64_t) * index));
    if (values.shapeOf(input).isUniform())
      b.write(place, values.base(input));
    else
      varying.emplace_back(place, b.spill(values.vectors(input)));
  }
  b.forEachLane(values.laneBits(op), [&](Value lane) {
    for (auto [place, input] : varying)
      b.write(place, b.read(input, lane));
    Value thread = b.add(values.base(op.getThread()), b.resize(lane, 32));
    b.write(results, lane,
            LLVM::CallOp::create(
                b, callee, ValueRange{b.getContextPointer(), thread, arguments})
                .getResult());
  });
  values.define(op.getResult(), b.reload(results));
}
