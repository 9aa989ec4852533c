//===- KeptSums.cpp - Sums that a product finds in the frame --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The product makes the accesses later or earlier than they stand. That is
// valid if they have its guard, and nothing on the way touches the frame. It
// reads each sum before it writes it, so C and D may be the very same place.
//
//===----------------------------------------------------------------------===//

#include "KeptSums.h"
#include "Tiles.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace ptxjit;
using tiles::kRegisterBytes;

static bool usesFrame(Operation *op, bool onlyWrites) {
  return llvm::any_of(ptx::getAccesses(op), [&](const ptx::Access &access) {
    return access.space == ptx::Space::Frame && (access.writes || !onlyWrites);
  });
}

static bool isRegister(const LaneShape &address) {
  return address.isExact() && address.level <= Level::Gang &&
         llvm::all_of(llvm::seq(abi::kWarpSize), [&](unsigned lane) {
           return address.offset(lane) == lane * int64_t{sizeof(uint32_t)};
         });
}

/// Whether all `accesses` are found before anything that is in their way.
static bool areNextTo(Operation *op, ArrayRef<Operation *> accesses,
                      bool areLoads) {
  DenseSet<Operation *> missing(llvm::from_range, accesses);
  while (!missing.empty()) {
    op = areLoads ? op->getPrevNode() : op->getNextNode();
    if (!op || (!missing.erase(op) && usesFrame(op, /*onlyWrites=*/areLoads)))
      return false;
  }
  return true;
}

static std::optional<KeptSums> match(ptx::WgmmaOp op,
                                     SmallVector<Operation *> accesses,
                                     bool areLoads,
                                     const ShapeAnalysis &shapes) {
  KeptSums sums;
  for (auto [index, each] : llvm::enumerate(accesses)) {
    if (!each ||
        cast<ptx::GuardedOpInterface>(each).getGuard() != op.getGuard())
      return std::nullopt;
    ptx::Access access = ptx::getAccesses(each).front();
    auto sum = access.address.getDefiningOp<arith::AddIOp>();
    auto offset = sum ? getConstantIntValue(sum.getRhs()) : std::nullopt;
    if (access.space != ptx::Space::Frame || access.bytes != sizeof(uint32_t) ||
        !offset)
      return std::nullopt;
    if (index == 0)
      sums = {sum.getLhs(), *offset, {}};
    if (sum.getLhs() != sums.base ||
        *offset != sums.offset + int64_t(index) * kRegisterBytes)
      return std::nullopt;
  }
  Operation *base = sums.base.getDefiningOp();
  if ((base && base->getBlock() == op->getBlock() &&
       op->isBeforeInBlock(base)) ||
      !isRegister(shapes.get(sums.base)) || !areNextTo(op, accesses, areLoads))
    return std::nullopt;
  sums.accesses = std::move(accesses);
  return sums;
}

static Operation *findLoad(Value sum) {
  return ptx::skipBitcast(sum).getDefiningOp<ptx::LoadOp>();
}

static Operation *findStore(Value sum) {
  sum = ptx::followBitcast(sum);
  for (Operation *user : sum.getUsers())
    if (auto store = dyn_cast<ptx::StoreOp>(user))
      if (store.getSpace() == ptx::Space::Frame && store.getValues()[0] == sum)
        return store;
  return nullptr;
}

std::pair<std::optional<KeptSums>, std::optional<KeptSums>>
ptxjit::findKeptSums(ptx::WgmmaOp op, const ShapeAnalysis &shapes) {
  std::optional<KeptSums> c =
      match(op, llvm::map_to_vector(op.getC(), findLoad),
            /*areLoads=*/true, shapes);
  std::optional<KeptSums> d =
      match(op, llvm::map_to_vector(op.getD(), findStore),
            /*areLoads=*/false, shapes);
  if (c && d && (c->base != d->base || c->offset != d->offset))
    c.reset();
  return {c, d};
}
