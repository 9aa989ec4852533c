//===- IntBuilder.h - Terse integer arithmetic ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_DIALECT_PTX_UTILS_INTBUILDER_H
#define PTXJIT_DIALECT_PTX_UTILS_INTBUILDER_H

#include "ptxjit/Dialect/PTX/PTXDialect.h"

#include "mlir/IR/Builders.h"

#include <concepts>
#include <optional>

namespace ptxjit::ptx {

/// Builds arithmetic on integers and vectors of them, folding as it goes, and
/// the accesses and branches that go with it.
class IntBuilder : public mlir::ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;
  using Predicate = mlir::arith::CmpIPredicate;
  using Value = mlir::Value;
  using Values = llvm::SmallVector<Value>;

  /// A value, or an integer that takes the type of the value beside it.
  struct Term {
    Term(std::convertible_to<Value> auto value) : value(value) {}
    Term(std::integral auto number) : number(static_cast<int64_t>(number)) {}

    Value value;
    int64_t number = 0;
  };

  /// The bits in a scalar, or in each element of a vector.
  static unsigned widthOf(Value value);
  /// The value of an integer constant, zero-extended.
  static std::optional<uint64_t> asConstant(Value value);

  /// From now on, makes each constant once, at the start of `entry` or else of
  /// its region. Nothing may erase one while this builder is in use.
  void shareConstants(mlir::Block *entry = nullptr) { constantsEntry = entry; }
  /// The integer or float with these bits, cut or sign-extended. A vector has
  /// it in each element.
  Value constant(mlir::Type type, int64_t pattern);
  Value floatConstant(mlir::Type type, double number);
  Value i1(bool value) { return constant(getI1Type(), value); }
  Value i32(int64_t value) { return constant(getI32Type(), value); }
  Value i64(int64_t value) { return constant(getI64Type(), value); }

  template <typename OpT>
  Value binary(Term a, Term b) {
    auto [lhs, rhs] = unify(a, b);
    return createOrFold<OpT>(lhs, rhs);
  }
  Value add(Term a, Term b) { return binary<mlir::arith::AddIOp>(a, b); }
  Value sub(Term a, Term b) { return binary<mlir::arith::SubIOp>(a, b); }
  Value mul(Term a, Term b) { return binary<mlir::arith::MulIOp>(a, b); }
  Value div(Term a, Term b) { return binary<mlir::arith::DivUIOp>(a, b); }
  Value rem(Term a, Term b) { return binary<mlir::arith::RemUIOp>(a, b); }
  Value bitAnd(Term a, Term b) { return binary<mlir::arith::AndIOp>(a, b); }
  Value bitOr(Term a, Term b) { return binary<mlir::arith::OrIOp>(a, b); }
  Value bitXor(Term a, Term b) { return binary<mlir::arith::XOrIOp>(a, b); }
  Value bitNot(Value a) { return bitXor(a, -1); }
  Value alignUp(Value a, int64_t alignment) {
    return bitAnd(add(a, alignment - 1), -alignment);
  }
  Value min(Term a, Term b, bool isSigned);
  Value max(Term a, Term b, bool isSigned);
  /// Limits signed `a`; `most` wins over `least`.
  Value clamp(Value a, Term least, Term most);
  /// Limits signed `a` to the range of a narrower integer; the type stays.
  Value saturate(Value a, unsigned width, bool isSigned);

  /// The amount must be less than the width, for every input.
  Value shl(Term a, Term amount) {
    return binary<mlir::arith::ShLIOp>(a, amount);
  }
  Value shr(Term a, Term amount, bool isSigned = false);
  /// The unsigned amount may have any width and value; all bits can go out.
  Value shlClamped(Value a, Value amount);
  Value shrClamped(Value a, Value amount, bool isSigned = false);

  Value compare(Predicate predicate, Term a, Term b);
  Value eq(Term a, Term b) { return compare(Predicate::eq, a, b); }
  Value ne(Term a, Term b) { return compare(Predicate::ne, a, b); }
  Value less(Term a, Term b, bool isSigned) {
    return compare(isSigned ? Predicate::slt : Predicate::ult, a, b);
  }
  Value select(Value condition, Term ifTrue, Term ifFalse);

  /// Truncates or extends to `width` bits.
  Value resize(Value a, unsigned width, bool isSigned = false);
  Value bitcast(Value a, mlir::Type type);
  /// The bits of a scalar, as an integer.
  Value bits(Value a) { return bitcast(a, getIntegerType(widthOf(a))); }
  /// Extends the `width` bits of `a` from bit `at`; the type stays.
  Value extractField(Value a, unsigned at, unsigned width,
                     bool isSigned = false);
  /// Cuts a scalar into integers of `width` bits, lowest first.
  Values unpack(Value a, unsigned width);
  /// Joins the bits of scalars, lowest first.
  Value pack(llvm::ArrayRef<Value> parts);

  Value special(SpecialRegister reg) {
    return SpecialRegisterOp::create(*this, reg);
  }
  /// Each lane's index in a gang of `width`.
  Value laneIndex(unsigned width);

  /// Waits for all threads of the block.
  void barrier();

  /// Plain accesses of one value. An `i1` takes a byte.
  Value load(Space space, Value address, mlir::Type type);
  void store(Space space, Value address, Value value);

  using Update = llvm::function_ref<Value(IntBuilder &body, Value old,
                                          mlir::ValueRange inputs)>;
  /// Atomically replaces the `width` bits at `address` by what `update` makes
  /// of them, and gives the old ones. `guard` may be null.
  Value atomicUpdate(Space space, Ordering ordering, Value address,
                     unsigned width, mlir::ValueRange inputs, Value guard,
                     Update update);

  /// A new block after the current one. The builder stays where it is.
  mlir::Block *addBlock(mlir::TypeRange arguments = {});
  /// Ends the current block with a branch to two arms, and goes on where they
  /// join. Returns what the arm that ran gave.
  Values branch(Value condition, llvm::function_ref<Values()> ifTrue,
                llvm::function_ref<Values()> ifFalse);

private:
  Value materialize(mlir::Type type, mlir::TypedAttr element);
  std::pair<Value, Value> unify(Term a, Term b);

  std::optional<mlir::Block *> constantsEntry;
  llvm::DenseMap<std::pair<mlir::Region *, mlir::Attribute>, Value> constants;
};

/// The bytes that `IntBuilder::store` writes for a scalar of `type`.
inline unsigned getStoredBytes(mlir::Type type) {
  return llvm::divideCeil(type.getIntOrFloatBitWidth(), 8);
}

} // namespace ptxjit::ptx

#endif // PTXJIT_DIALECT_PTX_UTILS_INTBUILDER_H
