//===- Specialize.cpp - Fix the block shape -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Specialize.h"
#include "ptxjit/ABI/Parts.h"
#include "ptxjit/Dialect/PTX/Utils/Names.h"
#include "ptxjit/Target/TargetInfo.h"
#include "ptxjit/Transforms/Passes.h"
#include "ptxjit/Transforms/Utils.h"

namespace ptxjit {
#define GEN_PASS_DEF_SPECIALIZE
#include "ptxjit/Transforms/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;
using ptx::IntBuilder;
using ptx::SpecialRegister;

/// The values of `%tid` and `%ntid`.
using Coordinates = llvm::SmallDenseMap<SpecialRegister, Value, 8>;

static Coordinates buildCoordinates(IntBuilder &b, Value thread,
                                    ptx::Kernel::Block block) {
  Coordinates values;
  for (unsigned axis : llvm::seq(3)) {
    Value extent = values[ptx::kBlockExtent[axis]] =
        block[axis] ? b.i32(block[axis]) : b.special(ptx::kBlockExtent[axis]);
    Value &index = values[ptx::kThreadIndex[axis]];
    bool isLast = llvm::all_of(llvm::drop_begin(block, axis + 1),
                               [](uint32_t rest) { return rest == 1; });
    if (block[axis] == 1) {
      index = b.i32(0);
    } else if (isLast) {
      index = thread;
    } else {
      index = b.rem(thread, extent);
      thread = b.div(thread, extent);
    }
  }
  return values;
}

/// Ends the lanes of the last gang that lie beyond the block.
static void exitUnless(IntBuilder &b, Value exists) {
  ptx::nameValue(exists, "mask.block");
  Block *entry = b.getBlock();
  Block *rest = entry->splitBlock(b.getInsertionPoint());
  Block *exit = b.createBlock(rest);
  ptx::ExitOp::create(b);
  b.setInsertionPointToEnd(entry);
  cf::CondBranchOp::create(b, exists, rest, exit);
}

void ptxjit::specializeForGang(func::FuncOp function, ptx::Gang gang) {
  ptx::Kernel kernel(function);
  kernel.setGang(gang);
  auto identities = llvm::filter_to_vector(
      llvm::make_pointer_range(function.getOps()),
      llvm::IsaPred<ptx::SpecialRegisterOp, ptx::ThreadIdOp, ptx::LaneIdOp,
                    ptx::ActiveMaskOp>);

  IntBuilder b(function.getLoc(), function.getContext());
  b.setInsertionPointToStart(&function.front());
  Value gangId =
      kernel.getMaxGangs() == 1 ? b.i32(0) : Value(ptx::GangIdOp::create(b));
  Value lane = b.laneIndex(gang.width), first = b.mul(gangId, gang.width);
  Value thread = b.add(first, lane);
  ptx::nameValue(thread, "thread");
  Value laneInWarp = b.bitAnd(thread, abi::kWarpSize - 1);
  Coordinates coordinates = buildCoordinates(b, thread, kernel.getBlock());
  if (kernel.getThreads().value_or(1) % gang.width)
    exitUnless(b, b.compare(IntBuilder::Predicate::ult, thread,
                            b.mul(b.mul(coordinates[SpecialRegister::NtidX],
                                        coordinates[SpecialRegister::NtidY]),
                                  coordinates[SpecialRegister::NtidZ])));

  for (Operation *op : identities) {
    Value result = op->getResult(0);
    if (auto special = dyn_cast<ptx::SpecialRegisterOp>(op)) {
      if (Value known = coordinates.lookup(special.getReg())) {
        ptx::nameAfter(known, result);
        result.replaceAllUsesWith(known);
      }
    } else if (!isa<ptx::ActiveMaskOp>(op)) {
      result.replaceAllUsesWith(isa<ptx::LaneIdOp>(op) ? laneInWarp : thread);
    } else if (gang.width < abi::kWarpSize) {
      // From here on, the op counts lanes from the start of the gang.
      b.setInsertionPointAfter(op);
      auto placed =
          arith::ShLIOp::create(b, result, b.bitAnd(first, abi::kWarpSize - 1));
      result.replaceAllUsesExcept(placed, placed);
    }
  }
  for (auto trap : function.getOps<ptx::TrapOp>())
    trap.getThreadMutable().assign(thread);
  for (auto call : function.getOps<ptx::HostCallOp>())
    call.getThreadMutable().assign(thread);
  lowerAddressSpaces(function, lane);
  simplify(function);
}

/// nvcc saves registers by loading a parameter again, even in a loop whose
/// bound it is. Such a load moves to the entry, where one serves for all.
static void hoistParameters(func::FuncOp function) {
  Block *entry = &function.front();
  DenseMap<std::pair<uint64_t, Type>, Value> first;
  for (auto load : llvm::make_early_inc_range(function.getOps<ptx::LoadOp>())) {
    if (!ptx::isParameterLoad(load) || load.getNumResults() != 1)
      continue;
    uint64_t offset = *IntBuilder::asConstant(load.getAddress());
    Value &shared = first[{offset, load.getType(0)}];
    if (!shared && load->getBlock() == entry) {
      shared = load.getResult(0);
      continue;
    }
    if (!shared) {
      IntBuilder b(load.getLoc(), entry->getTerminator());
      shared =
          b.load(ptx::Space::Param, b.i32(int64_t(offset)), load.getType(0));
    }
    load.getResult(0).replaceAllUsesWith(shared);
    load.erase();
  }
}

/// Of a multiple, clears the low bits that are zero anyway, so that analyses
/// know of them.
static void assumeParameters(func::FuncOp function) {
  for (auto load : function.getOps<ptx::LoadOp>()) {
    Value value = load->getResult(0);
    auto type = dyn_cast<IntegerType>(value.getType());
    if (!type)
      continue;
    ptx::KnownParam known = ptx::Kernel(function).getKnown(load);
    IntBuilder b(load.getLoc(), load->getNextNode());
    if (known.value) {
      value.replaceAllUsesWith(b.constant(type, *known.value));
      ptx::count(function, ptx::Optimization::AssumedValues);
    } else if (known.multiple > 1) {
      auto cleared = arith::AndIOp::create(
          b, value, b.constant(type, -int64_t(known.multiple)));
      value.replaceAllUsesExcept(cleared, cleared);
      ptx::count(function, ptx::Optimization::AssumedMultiples);
    }
  }
}

static void assumeConstants(func::FuncOp function) {
  auto known = ptx::getFact<ptx::KnownConstantsAttr>(function);
  if (!known)
    return;
  ArrayRef<int32_t> offsets = known.getOffsets();
  for (auto load : function.getOps<ptx::LoadOp>()) {
    std::optional<uint64_t> address = IntBuilder::asConstant(load.getAddress());
    if (load.getSpace() != ptx::Space::Const || !address ||
        !load.getType(0).isInteger(32))
      continue;
    IntBuilder b(load.getLoc(), load);
    for (auto [index, value] : llvm::enumerate(load.getValues())) {
      auto offset = static_cast<int32_t>(*address + (sizeof(int32_t) * index));
      const int32_t *found = llvm::lower_bound(offsets, offset);
      if (found == offsets.end() || *found != offset)
        continue;
      value.replaceAllUsesWith(
          b.i32(known.getValues()[found - offsets.begin()]));
      ptx::count(function, ptx::Optimization::AssumedConstants);
    }
  }
}

/// Checks a function and the pass's options, and gives the block's extents.
static FailureOr<ptx::Kernel::Block>
checkRequest(func::FuncOp function, ArrayRef<unsigned> block, unsigned width) {
  auto refuse = [&] { return emitError(function.getLoc()); };
  if (function.getNumArguments() || function.getNumResults())
    return refuse()
           << "'ptx-specialize' needs a function without arguments or results";
  ptx::Kernel::Block extents{};
  if (block.size() > extents.size())
    return refuse() << "a block has 3 extents, but this one has "
                    << block.size();
  if (!block.empty())
    extents.fill(1);
  llvm::copy(block, extents.begin());
  if (failed(
          ptx::BlockAttr::verify(refuse, extents[0], extents[1], extents[2])) ||
      (width && failed(ptx::GangAttr::verify(refuse, width, width))))
    return failure();
  return extents;
}

namespace {
struct SpecializePass : ptxjit::impl::SpecializeBase<SpecializePass> {
  using Base::Base;

  void transform() override {
    func::FuncOp function = getOperation();
    const TargetInfo *target = TargetInfo::lookup(function);
    FailureOr<ptx::Kernel::Block> extents =
        checkRequest(function, block, width);
    if (!target || failed(extents))
      return signalPassFailure();
    ptx::Kernel(function).setBlock(*extents);
    hoistParameters(function);
    assumeParameters(function);
    assumeConstants(function);
    bool isDivisible = (parts != 1 || alternatives) &&
                       abi::getMostParts(*extents) > 1 &&
                       hasIndependentWarps(function);
    // Only a loop can make a launch of few blocks long enough to be worth it.
    if (isDivisible &&
        (jam || parts == 0 || !findLoopHeaders(function.getBody()).empty()))
      divideBlock(function, parts);
    auto [gang, needsBarriers] =
        compact ? chooseCompactGang(function, target->getCosts(), width)
                : chooseGang(function, target->getCosts(), width, jam);
    if (needsBarriers)
      addBarriersForLockstep(function);
    specializeForGang(function, gang);
    // A width that is asked for comes without those barriers.
    if (alternatives && !needsBarriers)
      if (auto widths = findOtherWidths(function, target->getCosts()))
        ptx::setFact<ptx::AlternativesAttr>(
            function, DenseI32ArrayAttr::get(&getContext(), *widths),
            isDivisible);
    ptx::count(function, ptx::Optimization::LoopedChunks, needsBarriers);
    ptx::count(function, ptx::Optimization::WideChunks,
               gang.chunk > target->getCosts().vectorLanes);
    ptx::count(function, ptx::Optimization::ScalarGangs, gang.width == 1);
    ptx::count(function, ptx::Optimization::WideGangs,
               gang.width > abi::kWarpSize);
  }
};
} // namespace
