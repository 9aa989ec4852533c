//===- TinyFloats.h - Formats that the dialect lacks ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// `ptx.narrow` and `ptx.widen` know the formats that passes care about. The
// others, and the ways of rounding that `ptx.narrow` lacks, are built here from
// plain arithmetic. The bits of one element are its *code*, which is held in an
// i32, since a vector has no lanes of 4 bits.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_FRONTEND_IMPORT_TINYFLOATS_H
#define PTXJIT_LIB_FRONTEND_IMPORT_TINYFLOATS_H

#include "Floats.h"

namespace ptxjit {

/// The f32 that the code of an element of `type` stands for.
mlir::Value decodeCode(ptx::IntBuilder &b, DataType type, mlir::Value code);

/// The code that an f32 rounds to. If there is a `random`, it is a fraction of
/// 16 bits, which is added below the last digit before the rest is cut off.
mlir::Value encodeCode(ptx::IntBuilder &b, DataType type, mlir::Value value,
                       FloatMode mode, mlir::Value random = nullptr);

/// The f32 for each element of any float type of up to 32 bits an element,
/// lowest first.
llvm::SmallVector<mlir::Value> decodePacked(ptx::IntBuilder &b, DataType type,
                                            mlir::Value value,
                                            bool flush = false);

/// The value of a packed `type` whose elements have these codes, lowest first.
mlir::Value packCodes(ptx::IntBuilder &b, DataType type,
                      llvm::ArrayRef<mlir::Value> codes);

} // namespace ptxjit

#endif // PTXJIT_LIB_FRONTEND_IMPORT_TINYFLOATS_H
