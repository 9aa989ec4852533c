//===- Matrix.cpp - Lowering of the ops on tiles --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Matrix.h"
#include "Products.h"
#include "Tiles.h"

using namespace mlir;
using namespace ptxjit;

static int64_t getRegisterBytes(Value value) {
  return int64_t(abi::kWarpSize) * ptx::getStoredBytes(value.getType());
}

bool MatrixLowering::Slot::isLiveAt(Operation *op) const {
  return lastUse->getBlock() == op->getBlock() && !lastUse->isBeforeInBlock(op);
}

void MatrixLowering::Slot::hold(Operation *op, ValueRange contents) {
  registers.assign(contents.begin(), contents.end());
  lastUse = op;
  for (Value value : contents)
    for (Operation *user : value.getUsers())
      if (ptx::needsWholeWarp(user) && !isLiveAt(user) &&
          user->getBlock() == op->getBlock())
        lastUse = user;
}

MatrixLowering::Slot *MatrixLowering::find(Operation *op, ValueRange registers,
                                           std::optional<Factor> factor) {
  auto found = llvm::find_if(slots, [&](const Slot &slot) {
    return slot.factor == factor && llvm::equal(slot.registers, registers) &&
           slot.isLiveAt(op);
  });
  return found == slots.end() ? nullptr : &*found;
}

MatrixLowering::Slot &MatrixLowering::allocate(Operation *op, uint64_t bytes) {
  auto free = llvm::find_if(slots, [&](const Slot &slot) {
    return slot.bytes == bytes && !slot.isLiveAt(op);
  });
  if (free == slots.end())
    return slots.emplace_back(b.allocateStack(bytes), bytes);
  return *free = {free->pointer, bytes};
}

MatrixLowering::Slot &MatrixLowering::spill(Operation *op,
                                            ValueRange registers) {
  if (Slot *known = find(op, registers, std::nullopt))
    return *known;
  int64_t bytes = getRegisterBytes(registers.front()), offset = 0;
  Slot &slot = allocate(op, registers.size() * bytes);
  for (Value value : registers) {
    for (Value part : values.vectors(value)) {
      b.write(b.advance(slot.pointer, offset), part);
      offset += bytes / b.gang.chunks();
    }
  }
  slot.hold(op, registers);
  return slot;
}

/// Where `tile` is, as the program has it.
Value MatrixLowering::locate(Operation *op, Value tile) {
  for (const Slot &slot : slots) {
    const Value *place = llvm::find(slot.registers, tile);
    if (place != slot.registers.end() && !slot.factor && slot.isLiveAt(op))
      return b.advance(slot.pointer, (place - slot.registers.begin()) *
                                         getRegisterBytes(tile));
  }
  return b.spill(values.vectors(tile)).pointer;
}

Value MatrixLowering::unpack(Operation *op, Factor factor, ValueRange tiles) {
  if (Slot *known = find(op, tiles, factor))
    return known->pointer;
  auto pointers =
      llvm::map_to_vector(tiles, [&](Value tile) { return locate(op, tile); });
  Slot &slot = allocate(op, tiles.size() * factor.getUnpackedBytes());
  unpackFactor(b, factor, slot.pointer, pointers);
  slot.factor = factor;
  slot.hold(op, tiles);
  return slot.pointer;
}

void MatrixLowering::readResults(Operation *op, Value registers) {
  for (OpResult result : op->getResults()) {
    Value pointer = b.advance(registers, result.getResultNumber() *
                                             getRegisterBytes(result));
    values.define(result, b.reload({pointer, result.getType()}));
  }
}

void MatrixLowering::defineResults(Operation *op, Slot &slot) {
  readResults(op, slot.pointer);
  slot.hold(op, op->getResults());
}

void MatrixLowering::lower(ptx::MmaOp op) {
  // This comes first, since no vector register survives a call.
  Slot &sums = spill(op, op.getC());
  Value left = unpack(op, {/*isRight=*/false, op.getAElement()}, op.getA());
  Factor factor{/*isRight=*/true, op.getBElement()};
  for (auto [index, tile] : llvm::enumerate(op.getB()))
    factor.transposed |= unsigned(transposes.contains(tile)) << index;
  Value right = unpack(op, factor, op.getB());
  multiply(b, op, sums.pointer, left, right);
  defineResults(op, sums);
}

/// For a value that the program promises to be the same in all lanes.
Value MatrixLowering::getScalar(Value value) {
  return values.shapeOf(value).isUniform()
             ? values.base(value)
             : b.extract(values.vector(value, 0), 0);
}

void MatrixLowering::performIfActive(ptx::GuardedOpInterface op,
                                     function_ref<void()> perform) {
  Value any = values.anyLane(op);
  if (!any)
    return perform();
  b.choosePath(
      any, [&] { return perform(), GangBuilder::Values(); },
      [] { return GangBuilder::Values(); });
}

Value MatrixLowering::locate(const KeptSums &sums) {
  return b.advance(b.pointerTo(ptx::Space::Frame, values.base(sums.base)),
                   sums.offset);
}

void MatrixLowering::lower(ptx::WgmmaOp op) {
  size_t count = op.getC().size();
  uint64_t bytes = count * tiles::kRegisterBytes;
  Value adds = getScalar(op.getAdds());
  auto [keptC, keptD] = findKeptSums(op, values.getShapes());
  ptx::count(op, ptx::Optimization::KeptSums, keptC && keptD);
  Slot *slot = nullptr;
  if (!keptC && GangBuilder::asConstant(adds) != 0)
    slot = &spill(op, op.getC());
  else if (!keptD)
    slot = &allocate(op, bytes);
  if (slot)
    slot->hold(op, {});
  Value d = keptD ? locate(*keptD) : slot->pointer;
  Value c = b.select(adds,
                     keptC  ? locate(*keptC)
                     : slot ? slot->pointer
                            : d,
                     d);

  Value start = getScalar(op.getStart());
  Value descriptor = getScalar(op.getDescriptor());
  Value left = unpack(op, {/*isRight=*/false, op.getAElement()}, op.getA());
  performIfActive(op, [&] {
    tiles::performIf(b, b.bitNot(adds), [&] { clearRegisters(b, count, d); });
    if (!op.hasPackedSums())
      return multiply(b, op, c, d, left, start, descriptor);
    Value wide = b.scratch(2 * bytes);
    widenSums(b, count, c, wide);
    multiply(b, op, wide, wide, left, start, descriptor);
    narrowSums(b, count, d, wide);
  });
  if (!keptD)
    return defineResults(op, *slot);
  readResults(op, d);
  madeStores.insert_range(keptD->accesses);
}

void MatrixLowering::transfer(ptx::GuardedOpInterface op, TileTransfer what,
                              Value registers) {
  GangBuilder::LaneArray addresses =
      b.spill(values.vectors(ptx::getAccesses(op).front().address));
  performIfActive(op, [&] { transferTiles(b, what, registers, addresses); });
}

/// Whether `use` takes a tile from its slot, as B with elements of 16 bits.
static bool isRightFactor(OpOperand &use) {
  auto product = dyn_cast<ptx::MmaOp>(use.getOwner());
  return product && product->getBlock() == use.get().getParentBlock() &&
         ptx::getWidth(product.getBElement()) == 16 &&
         !llvm::is_contained(product.getA(), use.get());
}

void MatrixLowering::lower(ptx::LoadTilesOp op) {
  ValueRange tiles = op.getTiles();
  Slot &slot = allocate(op, tiles.size() * getRegisterBytes(tiles.front()));
  // Unpacking B would mostly undo the transposition.
  bool transposed = op.getTransposed();
  if (transposed && llvm::all_of(op->getUses(), isRightFactor)) {
    transposes.insert_range(tiles);
    transposed = false;
  }
  transfer(op, {/*isStore=*/false, transposed, tiles.size()}, slot.pointer);
  defineResults(op, slot);
}

void MatrixLowering::lower(ptx::StoreTilesOp op) {
  ValueRange tiles = op.getTiles();
  transfer(op, {/*isStore=*/true, op.getTransposed(), tiles.size()},
           spill(op, tiles).pointer);
}
