//===- IntBuilder.h - Terse integer arithmetic ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_DIALECT_PTX_UTILS_INTBUILDER_H
#define PTXJIT_DIALECT_PTX_UTILS_INTBUILDER_H

#include "ptxjit/Dialect/PTX/PTXDialect.h"

#include "mlir/IR/Builders.h"

namespace ptxjit::ptx {

/// Builds the address and mask arithmetic that passes add, folding as it goes.
class IntBuilder : public mlir::ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;
  using Predicate = mlir::arith::CmpIPredicate;

  /// `type` is an integer type or a vector of one.
  mlir::Value constant(mlir::Type type, int64_t value);
  mlir::Value i1(bool value) { return constant(getI1Type(), value); }
  mlir::Value i32(int64_t value) { return constant(getI32Type(), value); }
  mlir::Value i64(int64_t value) { return constant(getI64Type(), value); }

  template <typename OpT>
  mlir::Value binary(mlir::Value lhs, mlir::Value rhs) {
    return createOrFold<OpT>(lhs, rhs);
  }
  template <typename OpT>
  mlir::Value binary(mlir::Value lhs, int64_t rhs) {
    return binary<OpT>(lhs, constant(lhs.getType(), rhs));
  }

  mlir::Value add(mlir::Value lhs, auto rhs) {
    return binary<mlir::arith::AddIOp>(lhs, rhs);
  }
  mlir::Value sub(mlir::Value lhs, auto rhs) {
    return binary<mlir::arith::SubIOp>(lhs, rhs);
  }
  mlir::Value mul(mlir::Value lhs, auto rhs) {
    return binary<mlir::arith::MulIOp>(lhs, rhs);
  }
  mlir::Value div(mlir::Value lhs, auto rhs) {
    return binary<mlir::arith::DivUIOp>(lhs, rhs);
  }
  mlir::Value rem(mlir::Value lhs, auto rhs) {
    return binary<mlir::arith::RemUIOp>(lhs, rhs);
  }
  mlir::Value shl(mlir::Value lhs, auto rhs) {
    return binary<mlir::arith::ShLIOp>(lhs, rhs);
  }
  mlir::Value shr(mlir::Value lhs, auto rhs) {
    return binary<mlir::arith::ShRUIOp>(lhs, rhs);
  }
  mlir::Value bitAnd(mlir::Value lhs, auto rhs) {
    return binary<mlir::arith::AndIOp>(lhs, rhs);
  }
  mlir::Value bitOr(mlir::Value lhs, auto rhs) {
    return binary<mlir::arith::OrIOp>(lhs, rhs);
  }
  mlir::Value bitNot(mlir::Value value) {
    return binary<mlir::arith::XOrIOp>(value, -1);
  }
  mlir::Value alignUp(mlir::Value value, int64_t alignment) {
    return bitAnd(add(value, alignment - 1), -alignment);
  }

  mlir::Value compare(Predicate predicate, mlir::Value lhs, mlir::Value rhs) {
    return createOrFold<mlir::arith::CmpIOp>(predicate, lhs, rhs);
  }
  mlir::Value compare(Predicate predicate, mlir::Value lhs, int64_t rhs) {
    return compare(predicate, lhs, constant(lhs.getType(), rhs));
  }
  mlir::Value select(mlir::Value condition, mlir::Value ifTrue,
                     mlir::Value ifFalse) {
    return createOrFold<mlir::arith::SelectOp>(condition, ifTrue, ifFalse);
  }

  /// Truncates or extends an integer, or each in a vector, to `width` bits.
  mlir::Value resize(mlir::Value value, unsigned width, bool isSigned = false);
  mlir::Value bitcast(mlir::Value value, mlir::Type type) {
    return createOrFold<mlir::arith::BitcastOp>(type, value);
  }
  /// The bits of a scalar, as an integer.
  mlir::Value bits(mlir::Value value);

  mlir::Value special(SpecialRegister reg) {
    return SpecialRegisterOp::create(*this, reg);
  }
  /// Each lane's index in a gang of `width`.
  mlir::Value laneIndex(unsigned width);

  /// Plain accesses of one value. An `i1` takes a byte.
  mlir::Value load(Space space, mlir::Value address, mlir::Type type);
  void store(Space space, mlir::Value address, mlir::Value value);
};

/// The bytes that `IntBuilder::store` writes for a scalar of `type`.
inline unsigned getStoredBytes(mlir::Type type) {
  return llvm::divideCeil(type.getIntOrFloatBitWidth(), 8);
}

} // namespace ptxjit::ptx

#endif // PTXJIT_DIALECT_PTX_UTILS_INTBUILDER_H
