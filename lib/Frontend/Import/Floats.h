//===- Floats.h - Floating-point values in the importer -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An f32 or f64 has that type in the IR. A narrower float is an integer that
// holds its bits, and is decoded to f32 for arithmetic.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_FRONTEND_IMPORT_FLOATS_H
#define PTXJIT_LIB_FRONTEND_IMPORT_FLOATS_H

#include "Frontend/Syntax/DataType.h"

#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"

namespace ptxjit {

class Emitter;

/// `f32` and `f64` for those types, and an integer for all others.
mlir::Type getScalarType(mlir::MLIRContext *context, DataType type);

/// What an instruction's modifiers say about its floating-point result.
struct FloatMode {
  ptx::Rounding rounding = ptx::Rounding::Nearest;
  bool flush = false;
  bool saturate = false;
  bool relu = false;
  bool satfinite = false;
  /// Whether +0 takes the place of a narrow -0.
  bool positiveZero = false;
  /// Whether a product and a sum may fuse.
  bool contract = false;
  /// Whether NaNs and underflow are a GPU's.
  bool exact = false;
};

/// The mode for values of `type` in the instruction being emitted.
FloatMode getFloatMode(Emitter &e, DataType type);

mlir::Value isNaN(ptx::IntBuilder &b, mlir::Value value);

/// Replaces a subnormal value of `type` by the zero of its sign.
mlir::Value flushSubnormal(ptx::IntBuilder &b, DataType type,
                           mlir::Value value);

/// The f32 or f64 that a value of an unpacked `type`, or its bits, stands for.
mlir::Value decodeFloat(ptx::IntBuilder &b, DataType type, mlir::Value value,
                        bool flush = false);

/// The same for each element of a type that may be packed, lowest first.
llvm::SmallVector<mlir::Value> decodeFloats(ptx::IntBuilder &b, DataType type,
                                            mlir::Value value,
                                            bool flush = false);

/// Rounds and clamps an f32 or f64 to a value of an unpacked `type`.
mlir::Value encodeFloat(ptx::IntBuilder &b, DataType type, mlir::Value value,
                        FloatMode mode = {});

/// Applies `compute` to the operands, or to each of their elements if `type` is
/// packed. The operands are decoded, and the result is encoded.
mlir::Value
mapFloats(ptx::IntBuilder &b, DataType type,
          llvm::ArrayRef<mlir::Value> operands, FloatMode mode,
          llvm::function_ref<mlir::Value(llvm::ArrayRef<mlir::Value>)> compute);

/// An IEEE 754 operation on values of `type`, or on their bits. The type may
/// be packed; one narrower than f32 rounds to nearest.
mlir::Value calculateFloat(ptx::IntBuilder &b, ptx::Arithmetic kind,
                           DataType type, llvm::ArrayRef<mlir::Value> operands,
                           FloatMode mode = {});

} // namespace ptxjit

#endif // PTXJIT_LIB_FRONTEND_IMPORT_FLOATS_H
