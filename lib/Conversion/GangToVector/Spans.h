//===- Spans.h - Accesses as runs of plain vectors ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CONVERSION_GANGTOVECTOR_SPANS_H
#define PTXJIT_LIB_CONVERSION_GANGTOVECTOR_SPANS_H

#include "Conversion/Lanes/GangBuilder.h"

namespace ptxjit {

/// A chunk's worth of consecutive elements in memory.
struct Span {
  /// In elements, from the first lane's address.
  int64_t start = 0;
  /// For each element, which it is of the chunk's values, counted as
  /// `value * lanes + lane`; or -1.
  llvm::SmallVector<int64_t, 16> owners;
};

struct Cover {
  llvm::SmallVector<Span, 2> spans;
  /// The other way round: for each of the chunk's values, which element it is.
  llvm::SmallVector<int64_t, 16> places;
};

/// The few spans, if there are such, that hold `count` elements of `size` bytes
/// at each of the lanes' `offsets`.
std::optional<Cover> findCover(llvm::ArrayRef<int64_t> offsets, int64_t size,
                               unsigned count, bool masked);

/// Which elements of a span are accessed: those that are `used`, and in `mask`
/// if there is one.
struct SpanAccess {
  mlir::Value pointer;
  llvm::SmallVector<bool, 16> used;
  mlir::Value mask;
};

/// Elements that are not accessed get any value.
mlir::Value readSpan(GangBuilder &b, const SpanAccess &access,
                     mlir::Type element);
/// The same without a mask, from the two aligned vectors that hold the span,
/// which starts `skip` elements into the first.
mlir::Value readSpanByLines(GangBuilder &b, const SpanAccess &access,
                            mlir::Type element, int64_t skip);

void writeSpan(GangBuilder &b, const SpanAccess &access, mlir::Value data,
               bool isMaskingQuick);
/// Writes all elements, those outside the mask as they were. Unless the span
/// `isMapped` anyway, it must be if an element is in the mask.
void blendSpan(GangBuilder &b, const SpanAccess &access, mlir::Value data,
               bool isMapped);

} // namespace ptxjit

#endif // PTXJIT_LIB_CONVERSION_GANGTOVECTOR_SPANS_H
