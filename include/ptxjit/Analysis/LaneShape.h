//===- LaneShape.h - How a value varies across lanes ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_ANALYSIS_LANESHAPE_H
#define PTXJIT_ANALYSIS_LANESHAPE_H

#include "ptxjit/Dialect/PTX/Kernel.h"

#include "llvm/Support/KnownBits.h"

namespace ptxjit {

/// How many threads share one scalar base.
enum class Level : uint8_t {
  /// Nothing has defined the value, so it fits any shape.
  Undefined,
  Block,
  Gang,
  Chunk,
  Varying
};

/// A value as scalar bases plus a constant for each lane. A base is the value
/// in the first lane that shares it. With gangs of 32, chunks of 16 and blocks
/// of 16 x 16 threads:
///
///     ctaid.x                block
///     tid.x                  block + [0 1 .. 15  0 1 .. 15]
///     tid.y                  gang  + [0 0 ..  0  1 1 ..  1]
///     tid.y * n              chunk
///     tid.y * n + tid.x      chunk + [0 1 .. 15  0 1 .. 15]
///
/// Sums wrap at the width of the value's type.
struct LaneShape {
  enum class Proof : uint8_t {
    Exact,
    /// Holds unless a 32-bit index wrapped within the gang before it was
    /// widened, which one scalar flag tells at run time.
    Guarded,
    /// A guess about a `Varying` value: each chunk probably has the pattern.
    Likely
  };

  Level level = Level::Undefined;
  Proof proof = Proof::Exact;
  /// Null when it is all zeros.
  mlir::DenseI64ArrayAttr pattern;
  /// What holds for every base.
  llvm::KnownBits base;

  static LaneShape uniform(Level level, mlir::Type type);

  bool isVarying() const { return level == Level::Varying; }
  bool isGuarded() const { return proof == Proof::Guarded; }
  bool isLikely() const { return proof == Proof::Likely; }
  bool isExact() const { return !isVarying() && !isGuarded(); }
  /// Whether not even a guess relates the lanes to each other.
  bool isIrregular() const { return isVarying() && !isLikely(); }
  /// Whether all threads within `scope` hold the same value.
  bool isUniform(Level scope = Level::Gang) const {
    return level <= scope && !pattern && proof == Proof::Exact;
  }
  /// Whether the value of each lane is known.
  bool isConstant() const {
    return level <= Level::Gang && isExact() && base.isConstant();
  }
  int64_t offset(unsigned lane) const { return pattern ? pattern[lane] : 0; }
  /// By how much each lane's value exceeds that of the lane before, if it is
  /// the same throughout the gang.
  std::optional<int64_t> getStride() const;
  /// Of a constant shape.
  llvm::APInt valueAt(unsigned lane) const {
    return base.getConstant() + offset(lane);
  }

  bool operator==(const LaneShape &other) const;
};

llvm::raw_ostream &operator<<(llvm::raw_ostream &os, const LaneShape &shape);

/// The operations of the shape lattice for one kind of gang.
class ShapeLattice {
public:
  ShapeLattice(mlir::MLIRContext *context, ptx::Gang gang)
      : context(context), gang(gang) {}

  ptx::Gang getGang() const { return gang; }

  /// The shape that says nothing.
  LaneShape varying(unsigned bits) const;
  /// The guess that a value has the pattern of `shape`.
  LaneShape likely(const LaneShape &shape) const;
  /// The pattern of `value`, relative to the first lane that shares a base.
  mlir::DenseI64ArrayAttr
  makePattern(Level level, unsigned bits,
              llvm::function_ref<uint64_t(unsigned)> value) const;
  LaneShape constant(unsigned bits,
                     llvm::function_ref<uint64_t(unsigned)> value) const;

  /// The same shape, with a base for each chunk.
  LaneShape perChunk(const LaneShape &shape) const;
  /// The shape of a value that is either of two.
  LaneShape join(const LaneShape &lhs, const LaneShape &rhs) const;
  /// The shape of a choice among values of `shape` that only threads within
  /// `agreement` make alike.
  LaneShape choose(const LaneShape &shape, Level agreement) const;

  /// The shape of the result of a pure op with one result.
  LaneShape transfer(mlir::Operation *op,
                     llvm::ArrayRef<LaneShape> operands) const;

private:
  mlir::MLIRContext *context;
  ptx::Gang gang;
};

/// The largest group of threads that take a branch on `condition` alike.
inline Level getAgreement(const LaneShape &condition) {
  return condition.isUniform() ? condition.level : Level::Varying;
}

} // namespace ptxjit

#endif // PTXJIT_ANALYSIS_LANESHAPE_H
