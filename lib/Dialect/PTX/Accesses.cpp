//===- Accesses.cpp - What an op reads and writes -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Dialect/PTX/Accesses.h"
#include "ptxjit/ABI/Kernel.h"
#include "ptxjit/Dialect/PTX/PTXMatrixOps.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace ptxjit;
using Accesses = SmallVector<ptx::Access, 2>;

static constexpr StringLiteral kAlignmentAttr = "ptx.alignment";
static constexpr StringLiteral kIncoherentAttr = "ptx.incoherent";

Accesses ptx::getAccesses(Operation *op) {
  auto plain = [&](auto typed, TypeRange types) -> Accesses {
    return {{typed.getSpace(), typed.getAddress(),
             unsigned(types.size()) * getStoredBytes(types.front()),
             /*reads=*/!isa<StoreOp>(op), /*writes=*/!isa<LoadOp>(op),
             typed.getOrdering(), !op->hasAttr(kIncoherentAttr)}};
  };
  return TypeSwitch<Operation *, Accesses>(op)
      .Case<LoadOp, AtomicOp, AtomicUpdateOp>(
          [&](auto typed) { return plain(typed, op->getResultTypes()); })
      .Case([&](StoreOp store) {
        return plain(store, store.getValues().getTypes());
      })
      .Case<LoadTilesOp, StoreTilesOp>([&](auto tiles) -> Accesses {
        Value address = tiles.getAddress();
        bool reads = isa<LoadTilesOp>(op);
        return {
            {address.getType().isInteger(32) ? Space::Shared : Space::Generic,
             address, kTileRowBytes, reads, !reads}};
      })
      .Case([](CopyOp copy) -> Accesses {
        return {{Space::Global, copy.getSource(), copy.getSize(),
                 /*reads=*/true, /*writes=*/false},
                {Space::Shared, copy.getTarget(), copy.getSize(),
                 /*reads=*/false, /*writes=*/true}};
      })
      .Default([](Operation *) { return Accesses(); });
}

Value ptx::buildGivesRow(IntBuilder &b, Operation *op) {
  auto store = dyn_cast<StoreTilesOp>(op);
  size_t rows =
      kTileRows * (store ? store.getTiles().size() : op->getNumResults());
  return rows < abi::kWarpSize
             ? b.compare(IntBuilder::Predicate::ult, LaneIdOp::create(b), rows)
             : Value();
}

unsigned ptx::getAlignment(Operation *op, const Access &access) {
  if (auto given = op->getAttrOfType<IntegerAttr>(kAlignmentAttr))
    return given.getInt();
  // A GPU reads constants one by one.
  bool isConstant =
      access.space == Space::Const || access.space == Space::Param;
  return llvm::bit_floor(access.bytes / (isConstant ? op->getNumResults() : 1));
}

void ptx::setAlignment(Operation *op, unsigned bytes) {
  op->setAttr(kAlignmentAttr, Builder(op).getI64IntegerAttr(bytes));
}

void ptx::setIncoherent(LoadOp load) {
  load->setAttr(kIncoherentAttr, Builder(load).getUnitAttr());
}
