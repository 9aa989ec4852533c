//===- ScalarBuilder.h - Short names for integer arithmetic ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_FRONTEND_IMPORT_SCALARBUILDER_H
#define PTXJIT_LIB_FRONTEND_IMPORT_SCALARBUILDER_H

#include "Frontend/Syntax/DataType.h"

#include "ptxjit/Dialect/PTX/PTXDialect.h"

#include "mlir/IR/Builders.h"

namespace ptxjit {

/// Builds and folds arithmetic on one thread's scalars.
class ScalarBuilder : public mlir::ImplicitLocOpBuilder {
public:
  using Value = mlir::Value;
  using Predicate = mlir::arith::CmpIPredicate;

  /// A value, or an integer that takes the type of the value beside it.
  struct Term {
    Term(std::convertible_to<Value> auto value) : value(value) {}
    Term(std::integral auto number) : number(static_cast<int64_t>(number)) {}

    Value value;
    int64_t number = 0;
  };

  /// Appends to `block`, which must dominate all else that is built, since the
  /// constants go there.
  ScalarBuilder(mlir::Location loc, mlir::Block *block);

  /// `f32` and `f64` for those types, and an integer for all others.
  static mlir::Type getType(mlir::MLIRContext *context, DataType type);
  mlir::Type getType(DataType type) { return getType(context, type); }
  static unsigned widthOf(Value value) {
    return value.getType().getIntOrFloatBitWidth();
  }
  /// The value of an integer constant, zero-extended.
  static std::optional<uint64_t> asConstant(Value value);

  /// The integer or float of `type` with these bits, cut or sign-extended.
  Value constant(mlir::Type type, int64_t bits);
  Value constant(unsigned width, int64_t bits) {
    return constant(getIntegerType(width), bits);
  }
  Value i32(int64_t value) { return constant(32, value); }
  Value i64(int64_t value) { return constant(64, value); }

  template <typename OpT>
  Value binary(Term a, Term b) {
    auto [lhs, rhs] = unify(a, b);
    return createOrFold<OpT>(lhs, rhs);
  }
  Value add(Term a, Term b) { return binary<mlir::arith::AddIOp>(a, b); }
  Value sub(Term a, Term b) { return binary<mlir::arith::SubIOp>(a, b); }
  Value mul(Term a, Term b) { return binary<mlir::arith::MulIOp>(a, b); }
  Value bitAnd(Term a, Term b) { return binary<mlir::arith::AndIOp>(a, b); }
  Value bitOr(Term a, Term b) { return binary<mlir::arith::OrIOp>(a, b); }
  Value bitXor(Term a, Term b) { return binary<mlir::arith::XOrIOp>(a, b); }
  Value bitNot(Value a) { return bitXor(a, -1); }
  Value min(Term a, Term b, bool isSigned);
  Value max(Term a, Term b, bool isSigned);

  /// The amount must be less than the width, for every input.
  Value shl(Term a, Term amount) {
    return binary<mlir::arith::ShLIOp>(a, amount);
  }
  Value shr(Term a, Term amount, bool isSigned = false);
  /// The unsigned amount may have any type and value; all bits can go out.
  Value shlClamped(Value a, Value amount);
  Value shrClamped(Value a, Value amount, bool isSigned = false);

  Value compare(Predicate predicate, Term a, Term b);
  Value eq(Term a, Term b) { return compare(Predicate::eq, a, b); }
  Value ne(Term a, Term b) { return compare(Predicate::ne, a, b); }
  Value less(Term a, Term b, bool isSigned) {
    return compare(isSigned ? Predicate::slt : Predicate::ult, a, b);
  }
  Value select(Value condition, Term a, Term b);

  /// Truncates or extends an integer.
  Value resize(Value a, unsigned width, bool isSigned = false);
  Value bitcast(Value a, mlir::Type type);
  /// The integer with the same bits.
  Value toBits(Value a) { return bitcast(a, getIntegerType(widthOf(a))); }
  /// Limits signed `a` to the range of a narrower integer; the type stays.
  Value saturate(Value a, unsigned width, bool isSigned);
  /// Extends the `width` bits of `a` from bit `at`; the type stays.
  Value extractField(Value a, unsigned at, unsigned width,
                     bool isSigned = false);
  /// Cuts `a` into integers of `width` bits, lowest first.
  llvm::SmallVector<Value> unpack(Value a, unsigned width);
  /// Joins the bits of `parts`, lowest first.
  Value pack(llvm::ArrayRef<Value> parts);

private:
  std::pair<Value, Value> unify(Term a, Term b);

  mlir::Block *constantBlock;
  llvm::DenseMap<std::pair<mlir::Type, int64_t>, Value> constants;
};

} // namespace ptxjit

#endif // PTXJIT_LIB_FRONTEND_IMPORT_SCALARBUILDER_H
