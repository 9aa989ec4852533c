//===- Expr.h - Formulas that build IR ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Lets numerical code read as formulas. An Expr is a scalar or a vector, and
// each operator builds one op, chosen by the element type. A number beside an
// Expr becomes a constant of the same type.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_DIALECT_PTX_UTILS_EXPR_H
#define PTXJIT_DIALECT_PTX_UTILS_EXPR_H

#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"

#include <concepts>
#include <optional>

namespace ptxjit::expand {

class Expr {
public:
  Expr(ptx::IntBuilder &builder, mlir::Value value)
      : builder(&builder), value(value) {}

  operator mlir::Value() const { return value; }
  ptx::IntBuilder &getBuilder() const { return *builder; }
  mlir::Type getType() const { return value.getType(); }

  bool isFloat() const;
  /// The bits in one element.
  unsigned getWidth() const { return ptx::IntBuilder::widthOf(value); }
  /// The number of elements, which is 1 for a scalar.
  unsigned getLanes() const;
  /// The type of this shape with other elements.
  mlir::Type getTypeOf(mlir::Type element) const;
  /// The scalar that every lane is known to hold, if any.
  std::optional<Expr> getBroadcastScalar() const;
  /// The floating-point constant that every lane is known to hold, if any.
  std::optional<double> getConstant() const;
  /// The same for an integer, which is zero-extended.
  std::optional<uint64_t> getInteger() const;

  template <typename Op, typename... Args>
  Expr build(Args &&...args) const {
    return {*builder,
            Op::create(*builder, std::forward<Args>(args)...)->getResult(0)};
  }

  /// Constants of this type.
  Expr splat(double number) const;
  Expr splat(std::integral auto number) const {
    return isFloat() ? splat(static_cast<double>(number))
                     : splatInteger(number);
  }
  /// The NaN that a GPU gives.
  Expr nan() const;
  /// The integer of this width whose highest bit alone is set.
  Expr signMask() const;

  /// The same bits as another kind of number.
  Expr asInteger() const;
  Expr asFloat() const;
  /// The same bits as a vector of integers of `width`, the lowest first.
  Expr asFields(unsigned width) const;
  /// The same bits as a scalar or a vector of `type`.
  Expr as(mlir::Type type) const;

  /// Conversions, which round to nearest or towards zero as C's do. A number
  /// that the integer cannot hold gives poison, which must not be selected.
  Expr toFloat(unsigned width, bool isSigned = true) const;
  Expr toInteger(unsigned width, bool isSigned = true) const;

private:
  Expr splatInteger(uint64_t number) const;

  ptx::IntBuilder *builder;
  mlir::Value value;
};

/// An Expr, or a number that takes the type of the Expr beside it.
template <typename T>
concept Term = std::same_as<T, Expr> || std::is_arithmetic_v<T>;

inline Expr like(Expr, Expr term) { return term; }
Expr like(Expr model, Term auto term) { return model.splat(term); }

// Comparisons are ordered for floats and signed for integers. `>>` is logical.
#define PTXJIT_OPERATOR(OP)                                                    \
  Expr operator OP(Expr lhs, Expr rhs);                                        \
  Expr operator OP(Expr lhs, Term auto rhs) { return lhs OP lhs.splat(rhs); }
PTXJIT_OPERATOR(+)
PTXJIT_OPERATOR(-)
PTXJIT_OPERATOR(*)
PTXJIT_OPERATOR(/)
PTXJIT_OPERATOR(&)
PTXJIT_OPERATOR(|)
PTXJIT_OPERATOR(^)
PTXJIT_OPERATOR(<<)
PTXJIT_OPERATOR(>>)
PTXJIT_OPERATOR(<)
PTXJIT_OPERATOR(>)
PTXJIT_OPERATOR(>=)
PTXJIT_OPERATOR(==)
#undef PTXJIT_OPERATOR

Expr operator-(Expr x);

Expr select(Expr condition, Expr ifTrue, Term auto ifFalse) {
  return condition.build<mlir::arith::SelectOp>(condition, ifTrue,
                                                like(ifTrue, ifFalse));
}

/// Bounds that leave a NaN as it is.
Expr atLeast(Expr x, Term auto bound) {
  return select(x < bound, like(x, bound), x);
}
Expr atMost(Expr x, Term auto bound) {
  return select(x > bound, like(x, bound), x);
}

Expr fma(Expr a, Expr b, Expr c);
Expr fma(Expr a, Term auto b, Term auto c) {
  return fma(a, like(a, b), like(a, c));
}
Expr abs(Expr x);
Expr floor(Expr x);
Expr sqrt(Expr x);
/// 2^n, for an i32 that gives a normal f32.
Expr powerOfTwo(Expr n);
Expr copySign(Expr magnitude, Expr sign);
Expr isNaN(Expr x);
Expr isSignSet(Expr x);
Expr isBelowUnsigned(Expr x, uint64_t limit);
Expr shiftRightSigned(Expr x, unsigned amount);

using Exprs = llvm::SmallVector<Expr, 4>;
using Formula = llvm::function_ref<Expr(Expr)>;

/// Applies `formula`, which makes no blocks, to each of `xs`. Their ops take
/// turns, since a CPU overlaps only the chains that lie close together.
Exprs applyInterleaved(llvm::ArrayRef<Expr> xs, Formula formula);

/// Applies `general` to each of `xs`, but by way of the cheaper `usual` unless
/// `isRare` holds in some lane. One test and one copy of `general` serve all.
Exprs applyWithShortcut(llvm::ArrayRef<Expr> xs, Formula general,
                        Formula isRare, Formula usual);

/// `x`, unless `isRare` holds in some lane. Only then does `general` run, whose
/// result takes its place.
Expr replaceRarely(Expr x, Expr isRare, llvm::function_ref<Expr()> general);

} // namespace ptxjit::expand

#endif // PTXJIT_DIALECT_PTX_UTILS_EXPR_H
