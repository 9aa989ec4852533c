//===- Access.h - What loads and stores have in common --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CONVERSION_GANGTOVECTOR_ACCESS_H
#define PTXJIT_LIB_CONVERSION_GANGTOVECTOR_ACCESS_H

#include "Address.h"
#include "Lowering.h"
#include "Spans.h"

#include <variant>

namespace ptxjit {

/// Chooses how the lanes of a load or a store reach memory.
class Access {
public:
  using Values = GangBuilder::Values;

  template <typename OpT>
  Access(Lowering &lowering, OpT op)
      : b(lowering.b), values(lowering.values), costs(lowering.costs), op(op),
        space(op.getSpace()), address(b, values, space, op.getAddress()),
        type(op.getValues().front().getType()), size(ptx::getStoredBytes(type)),
        count(op.getValues().size()), ordering(op.getOrdering()),
        isStore(std::is_same_v<OpT, ptx::StoreOp>),
        isTransposed(!lowering.untransposed.contains(op)),
        testsShapes(lowering.testsShapes),
        masked(op.getGuard() && !ptx::needsNoMask(op)), used(count, true) {}
  virtual ~Access() = default;

protected:
  // Loads give `count` vectors for the chunk, and stores none.
  virtual Values accessSpans(unsigned chunk, const Cover &cover) = 0;
  virtual Values accessPieces(unsigned chunk, const Pieces &pieces,
                              Pieces::PointerTo pointerTo) = 0;
  virtual Values accessScattered(unsigned chunk) = 0;
  /// This and `accessVectors` do so for one chunk after another.
  virtual Values accessByLane() = 0;
  Values accessVectors();
  /// Rows of a block often read the same, as in a matrix product. `chunk` then
  /// takes its values from those of the `earlier` chunks, with no `access`.
  Values readOnce(llvm::ArrayRef<mlir::Value> earlier, unsigned chunk,
                  llvm::function_ref<Values()> access);

  /// Takes a thread's narrow values for fewer and wider ones, if it can, and
  /// returns how many are now one.
  unsigned widenElements();
  /// Between a vector for each value, and the order that the op's values have.
  Values transpose(llvm::ArrayRef<mlir::Value> vectors, bool toValues);

  /// The pointer of a scalar access, or a harmless one if no lane makes it.
  mlir::Value getSafePointer(std::optional<unsigned> chunk);
  mlir::Value getMask(unsigned chunk) {
    return masked ? values.vector(op.getGuard(), chunk) : b.splat(b.i1(true));
  }
  bool hasKnownMask() const {
    return !masked || values.shapeOf(op.getGuard()).isConstant();
  }
  SpanAccess getSpanAccess(unsigned chunk, const Span &span);

  /// Whether other CPU threads must see a lane's values change all at once.
  /// LLVM may split any access that is not atomic, and no vector one can be.
  bool isIndivisible() const {
    return ordering != ptx::Ordering::Weak && !ptx::isWindowed(space);
  }
  /// The integer that holds all of a lane's values, if it can be atomic.
  mlir::IntegerType getAtomicType() const {
    constexpr int64_t kMaxAtomicBytes = 16;
    return count * size <= kMaxAtomicBytes ? b.getIntegerType(8 * count * size)
                                           : mlir::IntegerType();
  }

  /// Whether a masked store is best done by writing back what was there. No
  /// other CPU thread can see a block's own memory.
  bool blends() const {
    return !costs.hasQuickMaskedStores && ptx::isWindowed(space);
  }

  GangBuilder &b;
  LaneValues &values;
  const CostModel &costs;
  mutable ptx::GuardedOpInterface op;
  ptx::Space space;
  Address address;
  mlir::Type type;
  int64_t size;
  unsigned count;
  ptx::Ordering ordering;
  bool isStore, isTransposed, testsShapes, masked;
  /// Which of the `count` values matter.
  llvm::SmallVector<bool, 4> used;

private:
  using Route = std::variant<Cover, Pieces>;
  using Routes = llvm::SmallVector<Route, 1>;

  unsigned getLane(size_t slot) const {
    return isTransposed ? slot % b.gang.chunk : slot / count;
  }
  unsigned getValue(size_t slot) const {
    return isTransposed ? slot / b.gang.chunk : slot % count;
  }
  /// Whether the lanes of a chunk, under a mask that is not known, are expected
  /// to load from one address. It is then enough that any of them is on.
  bool isBroadcast() const {
    const LaneShape &shape = address.getShape();
    return !isStore && !hasKnownMask() && shape.isLikely() && !shape.pattern;
  }
  /// Whether a chunk's access needs no mask, once it is known to take place.
  bool isMaskedAsWhole() const {
    return isBroadcast() ||
           values.chunkShapeOf(op.getGuard()).isUniform(Level::Chunk);
  }
  bool mayBeOn(unsigned chunk, unsigned lane) const;
  llvm::SmallVector<Slot, 16>
  getSlots(llvm::function_ref<std::optional<Place>(unsigned lane)> place) const;

  std::optional<Route> findRoute(unsigned chunk) const;
  Routes findRoutes() const;
  void announce(unsigned chunk);
  Values follow(const Route &route, unsigned chunk);
  Values follow(const Routes &routes);
  bool isMaskingQuick() const;
  Values accessRegular();
  Values accessIrregular();
  Values accessRecords();
  void explainIrregular();
};

} // namespace ptxjit

#endif // PTXJIT_LIB_CONVERSION_GANGTOVECTOR_ACCESS_H
