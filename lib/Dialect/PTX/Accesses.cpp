//===- Accesses.cpp - What an op reads and writes -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Dialect/PTX/Accesses.h"
#include "ptxjit/Dialect/PTX/PTXAttrs.h"
#include "ptxjit/Dialect/PTX/PTXMatrixOps.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace ptxjit;
using namespace ptxjit::ptx;

static Accesses describe(auto op, TypeRange values, bool reads, bool writes) {
  unsigned bytes = values.size() * values.front().getIntOrFloatBitWidth() / 8;
  return {{op.getSpace(), op.getAddress(), bytes, reads, writes,
           op.getOrdering(), !op->getDiscardableAttr(kIncoherentAttr)}};
}

Accesses LoadOp::getAccesses() {
  return describe(*this, getResultTypes(), /*reads=*/true, /*writes=*/false);
}

Accesses StoreOp::getAccesses() {
  return describe(*this, getValues().getTypes(), /*reads=*/false,
                  /*writes=*/true);
}

Accesses AtomicOp::getAccesses() {
  return describe(*this, getType(), /*reads=*/true, /*writes=*/true);
}

Accesses AtomicUpdateOp::getAccesses() {
  return describe(*this, getType(), /*reads=*/true, /*writes=*/true);
}

static Accesses describeMbarrier(auto op, Ordering ordering, bool reads,
                                 bool writes) {
  return {{op.getSpace(), op.getAddress(), sizeof(uint64_t), reads, writes,
           ordering}};
}

Accesses MbarrierInitOp::getAccesses() {
  return describeMbarrier(*this, Ordering::Weak, /*reads=*/false,
                          /*writes=*/true);
}

Accesses MbarrierArriveOp::getAccesses() {
  return describeMbarrier(*this, getOrdering(), /*reads=*/true,
                          /*writes=*/true);
}

Accesses MbarrierExpectOp::getAccesses() {
  return describeMbarrier(*this, Ordering::Relaxed, /*reads=*/true,
                          /*writes=*/true);
}

Accesses MbarrierCompleteOp::getAccesses() {
  return describeMbarrier(*this, Ordering::Relaxed, /*reads=*/true,
                          /*writes=*/true);
}

Accesses MbarrierTestOp::getAccesses() {
  return describeMbarrier(*this, Ordering::Acquire, /*reads=*/true,
                          /*writes=*/false);
}

static Accesses describeRow(Value address, bool reads) {
  return {{address.getType().isInteger(32) ? Space::Shared : Space::Generic,
           address, kTileRowBytes, reads, !reads}};
}

Accesses LoadTilesOp::getAccesses() {
  return describeRow(getAddress(), /*reads=*/true);
}

Accesses StoreTilesOp::getAccesses() {
  return describeRow(getAddress(), /*reads=*/false);
}

Accesses WgmmaOp::getAccesses() {
  return describeRow(getStart(), /*reads=*/true);
}

static Value compare(ImplicitLocOpBuilder &builder,
                     arith::CmpIPredicate predicate, Value lhs, int64_t rhs) {
  return builder.createOrFold<arith::CmpIOp>(
      predicate, lhs, arith::ConstantIntOp::create(builder, rhs, 32));
}

/// Only the first lanes' addresses are those of rows.
static Value buildGivesRow(ImplicitLocOpBuilder &builder, int64_t tiles) {
  if (tiles == kMaxTilesAccessed)
    return {};
  return compare(builder, arith::CmpIPredicate::ult, LaneIdOp::create(builder),
                 kTileRows * tiles);
}

Value LoadTilesOp::buildCondition(ImplicitLocOpBuilder &builder,
                                  const Access &) {
  return buildGivesRow(builder, getNumResults());
}

Value StoreTilesOp::buildCondition(ImplicitLocOpBuilder &builder,
                                   const Access &) {
  return buildGivesRow(builder, int64_t(getTiles().size()));
}

Accesses CopyOp::getAccesses() {
  return {
      {Space::Global, getSource(), getSize(), /*reads=*/true, /*writes=*/false},
      {Space::Shared, getTarget(), getSize(), /*reads=*/false,
       /*writes=*/true}};
}

Value CopyOp::buildCondition(ImplicitLocOpBuilder &builder,
                             const Access &access) {
  if (access.writes || getConstantIntValue(getAvailable()).value_or(0) != 0)
    return {};
  return compare(builder, arith::CmpIPredicate::ne, getAvailable(), 0);
}

unsigned ptx::getAlignment(Operation *op, const Access &access) {
  if (auto given = op->getAttrOfType<IntegerAttr>(kAlignmentAttr))
    return given.getInt();
  // A GPU reads constants one by one.
  return llvm::bit_floor(access.bytes /
                         (isReadOnly(access.space) ? op->getNumResults() : 1));
}

void ptx::setAlignment(Operation *op, unsigned bytes) {
  op->setAttr(kAlignmentAttr, Builder(op).getI64IntegerAttr(bytes));
}

void ptx::setIncoherent(LoadOp load) {
  load->setAttr(kIncoherentAttr, Builder(load).getUnitAttr());
}

bool ptx::isReduction(Operation *op) {
  auto atomic = dyn_cast<AtomicOp>(op);
  return atomic && atomic->use_empty() && atomic.getSpace() == Space::Global &&
         atomic.getOrdering() == Ordering::Relaxed &&
         (atomic.getType().isInteger(32) || atomic.getType().isInteger(64)) &&
         !llvm::is_contained(
             {AtomicKind::Exch, AtomicKind::Inc, AtomicKind::Dec},
             atomic.getKind());
}
