//===- DivideBlock.cpp - Run a block in parts -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Without barriers, shared memory and ordered accesses, a block is only a way
// to number threads. Its parts can then be blocks of their own, as ABI/Parts.h
// describes. That gives idle workers something to do, and it runs a grid of
// tiles row by row. A part has whole warps, so lanes keep their numbers.
//
//===----------------------------------------------------------------------===//

#include "Specialize.h"
#include "ptxjit/ABI/Parts.h"
#include "ptxjit/Transforms/Utils.h"

using namespace mlir;
using namespace ptxjit;
using ptx::Space;

/// Whether `op` leaves a warp no way to tell where and when the others run.
static bool keepsToWarp(Operation *op) {
  if (auto special = dyn_cast<ptx::SpecialRegisterOp>(op))
    return special.getReg() != ptx::SpecialRegister::Worker &&
           special.getReg() != ptx::SpecialRegister::ClusterRank;
  if (auto conversion = dyn_cast<ptx::ToGenericOp>(op))
    return conversion.getSpace() != Space::Shared;
  if (auto window = dyn_cast<ptx::WindowOp>(op))
    return window.getSpace() != Space::Shared;
  if (llvm::is_contained(
          {ptx::Sync::Fence, ptx::Sync::Turns, ptx::Sync::Barrier},
          ptx::getSync(op)))
    return false;
  return llvm::all_of(ptx::getAccesses(op), [](const ptx::Access &access) {
    return access.space != Space::Shared && access.isWeak();
  });
}

bool ptxjit::hasIndependentWarps(func::FuncOp kernel) {
  return llvm::all_of(llvm::make_pointer_range(kernel.getOps()), keepsToWarp);
}

/// Each row of a block is a stream for each array, and the CPU's prefetchers
/// follow only a few dozen. Rows that run in the order of memory join up.
static unsigned chooseParts(func::FuncOp function) {
  constexpr size_t kStreams = 64;
  ptx::Kernel::Block block = ptx::Kernel(function).getBlock();
  if (abi::getDividedAxis(block) == 0 ||
      !findLoopHeaders(function.getBody()).empty())
    return 1;
  // Loads that stand apart in the code often share their lines, as a stencil's
  // do. Stores do not.
  size_t stores =
      llvm::count_if(function.getOps<ptx::StoreOp>(), [](ptx::StoreOp store) {
        return !ptx::isWindowed(store.getSpace());
      });
  return stores * block[1] * block[2] > kStreams ? abi::getMostParts(block) : 1;
}

void ptxjit::divideBlock(func::FuncOp function, unsigned parts) {
  ptx::Kernel kernel(function);
  const ptx::Kernel::Block whole = kernel.getBlock();
  if (!parts)
    parts = chooseParts(function);
  if (parts == 1 || !abi::canDivide(whole, parts))
    return;
  unsigned axis = abi::getDividedAxis(whole);
  ptx::Kernel::Block extents = whole;
  extents[axis] /= parts;
  kernel.setBlock(extents);

  auto identities = llvm::filter_to_vector(
      llvm::make_pointer_range(function.getOps()),
      llvm::IsaPred<ptx::SpecialRegisterOp, ptx::ThreadIdOp>);
  ptx::IntBuilder b(function.getLoc(), &function.front().front());
  Value index = b.special(ptx::kBlockIndex[axis]);
  Value part = b.rem(index, parts);
  Value thread =
      b.add(b.mul(part, *kernel.getThreads()), ptx::ThreadIdOp::create(b));
  llvm::SmallDenseMap<ptx::SpecialRegister, Value> own = {
      {ptx::kThreadIndex[axis],
       b.add(b.mul(part, extents[axis]), b.special(ptx::kThreadIndex[axis]))},
      {ptx::kBlockExtent[axis], b.i32(whole[axis])},
      {ptx::kBlockIndex[axis], b.div(index, parts)},
      {ptx::kGridExtent[axis],
       b.div(b.special(ptx::kGridExtent[axis]), parts)}};
  for (Operation *op : identities) {
    auto special = dyn_cast<ptx::SpecialRegisterOp>(op);
    if (Value value = special ? own.lookup(special.getReg()) : thread)
      op->getResult(0).replaceAllUsesWith(value);
  }
  ptx::count(function, ptx::Optimization::DividedBlocks);
}
