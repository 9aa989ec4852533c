//===- LaneValues.h - A thread's values, for a whole gang -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CONVERSION_LANES_LANEVALUES_H
#define PTXJIT_LIB_CONVERSION_LANES_LANEVALUES_H

#include "GangBuilder.h"
#include "ptxjit/Analysis/ShapeAnalysis.h"

namespace ptxjit {

/// Maps each value of the masked program to its form in vector code, and
/// converts between forms on demand.
///
/// A value with a shape is held as its scalar bases, and any other as a vector
/// for each chunk. A guarded one also has a flag that says whether its shape
/// holds, and the means to compute its *residue*: how far each lane lies from
/// where the shape puts it.
class LaneValues {
public:
  LaneValues(GangBuilder &b, const ShapeAnalysis &shapes)
      : b(b), shapes(shapes) {}

  const ShapeAnalysis &getShapes() const { return shapes; }
  LaneShape shapeOf(mlir::Value value) const { return shapes.get(value); }
  /// The shape with a base for each chunk.
  LaneShape chunkShapeOf(mlir::Value value) const {
    return shapes.getLattice().perChunk(shapes.get(value));
  }

  /// `parts` are one scalar for the gang, or a scalar or a vector for each
  /// chunk, as the value's shape has it.
  void define(mlir::Value value, llvm::ArrayRef<mlir::Value> parts);
  /// For the result of `op`, whose shape is guarded.
  void defineGuarded(mlir::Operation *op, llvm::ArrayRef<mlir::Value> parts);

  void alias(mlir::Value value, mlir::Value same) {
    Entry entry = entries.at(same);
    entries[value] = std::move(entry);
  }

  /// What the shape says the first lane of `chunk` holds.
  mlir::Value base(mlir::Value value, unsigned chunk = 0);
  /// What the lanes of `chunk` hold.
  mlir::Value vector(mlir::Value value, unsigned chunk);
  Parts vectors(mlir::Value value);
  /// Whether the shape of a guarded value holds.
  mlir::Value holds(mlir::Value value) { return entries.at(value).holds; }

  /// Whether widening any of `bases` plus the pattern of `shape` keeps it.
  mlir::Value buildNoWrapTest(llvm::ArrayRef<mlir::Value> bases,
                              const LaneShape &shape, bool isSigned);

  /// Gives `block` the arguments that carry `argument`.
  void addArguments(mlir::Block *block, mlir::BlockArgument argument);
  /// Appends the operands that pass `value` to `argument`.
  void pass(mlir::Value value, mlir::BlockArgument argument,
            llvm::SmallVectorImpl<mlir::Value> &operands);

  /// The lanes that perform a guarded op.
  Parts masks(ptx::GuardedOpInterface op);
  mlir::Value laneBits(ptx::GuardedOpInterface op);
  /// Whether some lane performs it, of the gang or of `chunk`; null if that is
  /// certain.
  mlir::Value anyLane(ptx::GuardedOpInterface op,
                      std::optional<unsigned> chunk = std::nullopt);
  /// Whether `predicate` holds in some lane of the gang.
  mlir::Value anyLane(mlir::Value predicate);
  mlir::Value allLanes(mlir::Value predicate);

  /// While this is set, vectors are built on the spot, and not next to their
  /// bases where all uses could share them.
  bool onRarePath = false;

private:
  struct Entry {
    Parts parts;
    mlir::Value holds;
    /// The residue is `scale` times that of `origin`, which is an extension, or
    /// a block argument that has `residues`.
    mlir::Value origin;
    int64_t scale = 1;
    Parts residues;
  };

  Parts compareEnds(mlir::Value predicate);
  mlir::Value predict(mlir::Value value, unsigned chunk);
  mlir::Value extend(mlir::Value extension, unsigned chunk);
  mlir::Value residue(mlir::Value value, unsigned chunk);
  mlir::Value share(mlir::Value from, mlir::Attribute key,
                    llvm::function_ref<mlir::Value()> build);

  GangBuilder &b;
  const ShapeAnalysis &shapes;
  llvm::DenseMap<mlir::Value, Entry> entries;
  llvm::DenseMap<std::pair<mlir::Value, mlir::Attribute>, mlir::Value> shared;
};

} // namespace ptxjit

#endif // PTXJIT_LIB_CONVERSION_LANES_LANEVALUES_H
