//===- MathShortcuts.h - What a CPU offers to the expansions --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_TARGET_MATHSHORTCUTS_H
#define PTXJIT_TARGET_MATHSHORTCUTS_H

#include "ptxjit/Dialect/PTX/PTXDialect.h"
#include "ptxjit/Dialect/PTX/Utils/Expr.h"

namespace ptxjit::expand {

/// Words that hold four integers each.
struct Bytes {
  /// A `Small` byte is below 128, and so is both signed and unsigned.
  enum class Range : uint8_t { Small, Unsigned, Signed };

  Expr words;
  Range range;
};

/// Shortcuts that give the very bits of the portable code. A method builds
/// nothing and returns nothing for operands that it has no shortcut for.
class MathShortcuts {
public:
  virtual ~MathShortcuts() = default;

  /// Whether `arith` converts between f16 and f32 without calling a library.
  virtual bool convertsHalves() const { return false; }

  /// Whether the CPU has a mode in which arithmetic reads a subnormal operand
  /// as the zero of its sign, and that changes nothing else.
  virtual bool canZeroSubnormals() const { return false; }
  /// Enters that mode, or goes back to the default one. `word` points to 4
  /// bytes of scratch memory.
  virtual void zeroSubnormals(ptx::IntBuilder &builder, mlir::Value word,
                              bool enter) const {}

  /// For each of `indices`, the 32-bit element that it numbers in the `table`,
  /// whose vectors are of its type and count as one row. The row's length is a
  /// power of two, and indices wrap around.
  virtual std::optional<Expr> lookUp(llvm::ArrayRef<mlir::Value> table,
                                     Expr indices) const {
    return std::nullopt;
  }

  /// An operation that rounds towards zero, down or up.
  virtual std::optional<Expr> round(ptx::Arithmetic kind,
                                    ptx::Rounding rounding,
                                    llvm::ArrayRef<Expr> inputs) const {
    return std::nullopt;
  }

  /// 2^x for an f32, given the way to compute it between -1/2 and 1/2.
  virtual std::optional<Expr>
  exp2(Expr x, llvm::function_ref<Expr(Expr)> nearZero) const {
    return std::nullopt;
  }

  /// `root` where the f32 `x` is positive and finite, and elsewhere 1/sqrt(x).
  virtual std::optional<Expr> fixReciprocalRoot(Expr root, Expr x) const {
    return std::nullopt;
  }

  /// Whether an f32 is anything but a positive normal number.
  virtual std::optional<Expr> isNotPositiveNormal(Expr x) const {
    return std::nullopt;
  }

  /// What `ptx.max` gives, or `ptx.min`.
  virtual std::optional<Expr> extremum(Expr a, Expr b, bool greatest) const {
    return std::nullopt;
  }

  /// What `ptx.dot` gives.
  virtual std::optional<Expr> dot(Bytes a, Bytes b, Expr sum) const {
    return std::nullopt;
  }

  /// For each byte of `indices`, that byte of the same word of `words` which
  /// it numbers, from 0 to 3.
  virtual std::optional<Expr> pickBytes(Expr words, Expr indices) const {
    return std::nullopt;
  }
};

} // namespace ptxjit::expand

#endif // PTXJIT_TARGET_MATHSHORTCUTS_H
