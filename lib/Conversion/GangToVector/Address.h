//===- Address.h - The parts of an address --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CONVERSION_GANGTOVECTOR_ADDRESS_H
#define PTXJIT_LIB_CONVERSION_GANGTOVECTOR_ADDRESS_H

#include "Conversion/Lanes/LaneValues.h"

namespace ptxjit {

/// An address of the masked program, taken apart so that as much as possible of
/// it stays scalar, or folds into the instruction.
class Address {
public:
  Address(GangBuilder &b, LaneValues &values, ptx::Space space,
          mlir::Value address);

  /// The shape, with a base for each chunk.
  const LaneShape &getShape() const { return shape; }
  /// Whether all lanes of the gang have the same address.
  bool isUniform() const { return values.shapeOf(root).isUniform(); }
  /// The distances of the lanes of `chunk` from its first.
  llvm::SmallVector<int64_t, 16> getOffsets(unsigned chunk) const;

  /// The first chunk that surely has the addresses of `chunk`, where the shape
  /// holds.
  unsigned findTwin(unsigned chunk) const;
  /// Where the shape holds, the low bits of the pointer of each chunk's first
  /// lane, modulo `alignment`, if they are known.
  std::optional<int64_t> getPhase(unsigned alignment) const;

  /// Whether the shape holds for the lanes in `masks`; null if that is certain.
  mlir::Value buildShapeTest(llvm::ArrayRef<mlir::Value> masks);
  /// Where the shape holds, the pointer of the first lane of `chunk`.
  mlir::Value getFirstPointer(unsigned chunk);
  /// The pointers of the lanes of `chunk`, `extra` bytes on.
  mlir::Value getPointers(unsigned chunk, int64_t extra);
  /// Spills the address, and returns what gives the pointer of one lane.
  std::function<mlir::Value(mlir::Value lane)> spill();
  /// The same, with `other` for the lanes outside `masks`.
  std::function<mlir::Value(mlir::Value lane)>
  spillOr(llvm::ArrayRef<mlir::Value> masks, mlir::Value other);

private:
  bool peel();
  void splitIndex();
  mlir::Value getOrigin(unsigned chunk);
  mlir::Value widen(mlir::Value index) { return b.resize(index, 64, isSigned); }

  GangBuilder &b;
  LaneValues &values;
  ptx::Space space;
  /// The address is `root + offset`.
  mlir::Value root;
  int64_t offset = 0;
  LaneShape shape;
  /// And `root` is the sum of `scale * index` and the `terms`, each with its
  /// factor. A chunk's lanes all have the same terms.
  llvm::SmallVector<std::pair<mlir::Value, int64_t>, 2> terms;
  mlir::Value index;
  int64_t scale = 1;
  bool isSigned = true;
};

} // namespace ptxjit

#endif // PTXJIT_LIB_CONVERSION_GANGTOVECTOR_ADDRESS_H
