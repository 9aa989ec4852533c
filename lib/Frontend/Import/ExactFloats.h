//===- ExactFloats.h - Instructions as a GPU computes them ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// For --exact: the instructions that take a GPU several steps, or whose NaNs
// follow rules of their own.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_FRONTEND_IMPORT_EXACTFLOATS_H
#define PTXJIT_LIB_FRONTEND_IMPORT_EXACTFLOATS_H

#include "Floats.h"

namespace ptxjit {

/// Gives `result`, of a type that may be packed, the NaN that a GPU's
/// arithmetic gives. An f64 has that of `source`.
mlir::Value settleNaN(ptx::IntBuilder &b, DataType type, mlir::Value result,
                      mlir::Value source, bool flush = false);

/// `div.full.f32`, or else `div.approx.f32`.
mlir::Value divideAsGpu(ptx::IntBuilder &b, mlir::Value dividend,
                        mlir::Value divisor, bool isFull, bool flush);

/// `rcp.approx.ftz.f64` or `rsqrt.approx.ftz.f64`.
mlir::Value approximateUpperWord(ptx::IntBuilder &b,
                                 ptx::ApproxFunction function, mlir::Value x);

/// `rsqrt.approx.f64`.
mlir::Value refineReciprocalRoot(ptx::IntBuilder &b, mlir::Value x);

/// What `encodeFloat` does in a `cvt`, for a `value` that was decoded from the
/// type `from`.
mlir::Value convertAsGpu(ptx::IntBuilder &b, DataType to, DataType from,
                         mlir::Value value, FloatMode mode);

} // namespace ptxjit

#endif // PTXJIT_LIB_FRONTEND_IMPORT_EXACTFLOATS_H
