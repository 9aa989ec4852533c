//===- Interpolation.h - A GPU's interpolation in tables ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A GPU approximates a function by a parabola for each of 51 to 128 segments,
// after Oberman and Siu, "A High-Performance Area-Efficient Multifunction
// Interpolator" (ARITH 2005). In fixed point, it computes
//
//   (constant << shift) + bias + slope * offset + curvature * square(offset)
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CONVERSION_MATH_INTERPOLATION_H
#define PTXJIT_LIB_CONVERSION_MATH_INTERPOLATION_H

#include "ptxjit/Target/MathShortcuts.h"

namespace ptxjit::expand {

/// The bits of an offset within a segment.
inline constexpr int kOffsetBits = 17;

struct Segment {
  int32_t constant, slope, curvature;
};

struct Table {
  llvm::StringLiteral name;
  llvm::ArrayRef<Segment> segments;
  /// A sum counts units of 2^-scale.
  int scale;
  /// How far a segment's constant is shifted to the left.
  int shift;
  int bias;
};

/// A sum of up to 41 bits, in two i32 that are not negative.
struct Sum {
  static constexpr int kLowerBits = 10;

  Expr upper, lower;
};

/// `place` is the number of a segment, followed by the offset within it.
Sum interpolate(const MathShortcuts &target, const Table &table, Expr place);

/// The entries at `indices`, which must be in range in every lane. `name` is
/// that of the module's constant, where one is needed.
Expr lookUp(const MathShortcuts &target, const llvm::Twine &name,
            llvm::ArrayRef<int32_t> entries, Expr indices);

} // namespace ptxjit::expand

#endif // PTXJIT_LIB_CONVERSION_MATH_INTERPOLATION_H
