//===- Specialize.cpp - Fix the block shape -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Specialize.h"
#include "ptxjit/Transforms/Passes.h"
#include "ptxjit/Transforms/Utils.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace ptxjit {
#define GEN_PASS_DEF_SPECIALIZE
#include "ptxjit/Transforms/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;
using ptx::IntBuilder;
using ptx::SpecialRegister;

/// `%tid` and then `%ntid`, in the order of `SpecialRegister`.
static std::array<Value, 6> buildCoordinates(IntBuilder &b, Value thread,
                                             ptx::Kernel::Block block) {
  std::array<Value, 6> values;
  for (unsigned axis : llvm::seq(3)) {
    Value extent = values[3 + axis] =
        block[axis] ? b.i32(block[axis])
                    : b.special(SpecialRegister(
                          unsigned(SpecialRegister::NtidX) + axis));
    bool isLast = llvm::all_of(llvm::drop_begin(block, axis + 1),
                               [](uint32_t rest) { return rest == 1; });
    if (block[axis] == 1) {
      values[axis] = b.i32(0);
    } else if (isLast) {
      values[axis] = thread;
    } else {
      values[axis] = b.rem(thread, extent);
      thread = b.div(thread, extent);
    }
  }
  return values;
}

/// Ends the lanes of the last gang that lie beyond the block.
static void exitUnless(IntBuilder &b, Value exists) {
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
  Value laneInWarp = b.bitAnd(thread, abi::kWarpSize - 1);
  std::array<Value, 6> coordinates =
      buildCoordinates(b, thread, kernel.getBlock());
  if (kernel.getThreads().value_or(1) % gang.width)
    exitUnless(b, b.compare(IntBuilder::Predicate::ult, thread,
                            b.mul(b.mul(coordinates[3], coordinates[4]),
                                  coordinates[5])));

  for (Operation *op : identities) {
    Value result = op->getResult(0);
    if (auto special = dyn_cast<ptx::SpecialRegisterOp>(op)) {
      if (unsigned(special.getReg()) < coordinates.size())
        result.replaceAllUsesWith(coordinates[unsigned(special.getReg())]);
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

/// The value of the `bits` that start at word `first`, if all are known.
static std::optional<int64_t> getKnownValue(ArrayRef<int> values, size_t first,
                                            unsigned bits) {
  if ((bits != 32 && bits != 64) || first + bits / 32 > values.size() ||
      values[first] < 0 || (bits == 64 && values[first + 1] != 0))
    return std::nullopt;
  return values[first];
}

/// Of a multiple, clears the low bits that are zero anyway, so that analyses
/// know of them.
static void assumeParameters(func::FuncOp function,
                             ArrayRef<unsigned> multiples,
                             ArrayRef<int> values) {
  for (auto load : function.getOps<ptx::LoadOp>()) {
    if (!ptx::isParameterLoad(load) || load->getNumResults() != 1)
      continue;
    Value value = load->getResult(0);
    auto type = dyn_cast<IntegerType>(value.getType());
    uint64_t offset = *getConstantIntValue(load.getAddress());
    if (offset % 4 || !type)
      continue;
    size_t word = offset / 4;
    IntBuilder b(load.getLoc(), load->getNextNode());
    if (auto known = getKnownValue(values, word, type.getWidth())) {
      value.replaceAllUsesWith(b.constant(type, *known));
      ptx::count(function, ptx::Optimization::AssumedValues);
    } else if (word < multiples.size() && multiples[word] > 1) {
      auto cleared = arith::AndIOp::create(
          b, value, b.constant(type, -int64_t(multiples[word])));
      value.replaceAllUsesExcept(cleared, cleared);
      ptx::count(function, ptx::Optimization::AssumedMultiples);
    }
  }
}

namespace {
struct SpecializePass : ptxjit::impl::SpecializeBase<SpecializePass> {
  using Base::Base;

  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (block.size() > 3 || (width && !llvm::isPowerOf2_32(width)) ||
        !llvm::isPowerOf2_32(vectorLanes) || vectorLanes == 1) {
      function.emitError("expected up to three block extents, and widths that "
                         "are powers of two");
      return signalPassFailure();
    }
    ptx::Kernel::Block extents{};
    if (!block.empty())
      extents.fill(1);
    llvm::copy(block, extents.begin());
    ptx::Kernel(function).setBlock(extents);
    assumeParameters(function, multiples, values);
    ptx::Gang gang =
        chooseGang(function, {{}, width, vectorLanes, gatherCost, jam, {}, {}});
    specializeForGang(function, gang);
    ptx::count(function, ptx::Optimization::ScalarGangs, gang.width == 1);
    ptx::count(function, ptx::Optimization::WideGangs,
               gang.width > abi::kWarpSize);
  }
};
} // namespace
