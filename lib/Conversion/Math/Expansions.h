//===- Expansions.h - The code behind each op -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CONVERSION_MATH_EXPANSIONS_H
#define PTXJIT_LIB_CONVERSION_MATH_EXPANSIONS_H

#include "ptxjit/Target/MathShortcuts.h"

namespace ptxjit::expand {

// Approximations.cpp
Exprs approximate(const MathShortcuts &target, ptx::ApproxFunction function,
                  llvm::ArrayRef<Expr> xs, bool ftz);

// Bytes.cpp
/// What is known of `words`, which an op takes as signed bytes or not.
Bytes classifyBytes(Expr words, bool isSigned);
Expr dot(const MathShortcuts &target, Bytes a, Bytes b, Expr sum);
Expr distance(Expr a, Expr b);
Expr permute(const MathShortcuts &target, Expr a, Expr b, Expr selectors);

// Clamps.cpp
Expr flush(Expr x);
Expr saturate(Expr x);
Expr settle(Expr x, llvm::ArrayRef<Expr> sources);
Expr extremum(const MathShortcuts &target, Expr a, Expr b, bool greatest);

// Conversions.cpp
Expr convertToFloat(Expr x, bool isSigned, unsigned width,
                    ptx::Rounding rounding);
Expr convertToInteger(Expr x, unsigned width, bool isSigned);
Expr narrow(const MathShortcuts &target, Expr x, ptx::NarrowFormat format,
            ptx::Rounding rounding, bool satfinite);
Expr widen(const MathShortcuts &target, Expr bits, ptx::NarrowFormat format);

// Halves.cpp
/// Whether the operands of an `fma` make it only a sum or only a product.
bool isPlainFma(ptx::NarrowFormat format, llvm::ArrayRef<Expr> inputs);
Expr calculateHalves(const MathShortcuts &target, ptx::Arithmetic kind,
                     ptx::NarrowFormat format, llvm::ArrayRef<Expr> inputs,
                     bool ftz);

// Integers.cpp
/// The quotient of integers of up to 32 bits.
Expr divide(Expr a, Expr b, bool isSigned);
/// The upper half of the product of 64-bit integers.
Expr multiplyHigh(Expr a, Expr b, bool isSigned);

// Rounding.cpp
Expr calculateRounded(const MathShortcuts &target, ptx::Arithmetic kind,
                      ptx::Rounding rounding, llvm::ArrayRef<Expr> inputs);
Expr calculateNearest(ptx::Arithmetic kind, llvm::ArrayRef<Expr> inputs);
/// By the target's shortcuts alone.
std::optional<Expr> roundOnTarget(const MathShortcuts &target,
                                  ptx::Arithmetic kind, ptx::Rounding rounding,
                                  llvm::ArrayRef<Expr> inputs);
/// Moves a result that was rounded to nearest to where `rounding` puts it.
/// `error` has the sign of the exact result less `nearest`, and is zero or NaN
/// where they are equal.
Expr redirect(Expr nearest, Expr error, ptx::Rounding rounding);

// SpecialFunctions.cpp
Expr approximateAsGpu(const MathShortcuts &target, ptx::ApproxFunction function,
                      Expr x, bool ftz);

} // namespace ptxjit::expand

#endif // PTXJIT_LIB_CONVERSION_MATH_EXPANSIONS_H
