//===- Spans.h - Accesses as runs of plain vectors ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CONVERSION_GANGTOVECTOR_SPANS_H
#define PTXJIT_LIB_CONVERSION_GANGTOVECTOR_SPANS_H

#include "Pieces.h"

namespace ptxjit {

/// A chunk's worth of consecutive elements in memory.
struct Span {
  /// In elements, from the first lane's address.
  int64_t start = 0;
  /// For each element, its slot, or -1.
  Picks owners;
};

/// The spans that hold all elements of a chunk.
struct Cover {
  /// Whether it is one vector, or the like, with next to no shuffling.
  bool isPlain() const { return spans.size() == 1; }
  /// In instructions.
  double getCost(bool isStore, int64_t size, const CostModel &costs) const;

  llvm::SmallVector<Span, 2> spans;
  /// Leads from the spans to the slots, or back for a store.
  ShuffleNetwork network;
};

/// The few spans, if there are such, that hold `slots`, which are `lanes` to a
/// vector and all have a place by one pointer.
std::optional<Cover> findCover(llvm::ArrayRef<Slot> slots, int64_t lanes,
                               int64_t size, bool isStore, bool masked);

/// Which elements of a span are accessed: those that are `used`, and in `mask`
/// if there is one.
struct SpanAccess {
  mlir::Value pointer;
  llvm::SmallVector<bool, 16> used;
  mlir::Value mask;
};

/// Elements that are not accessed get any value.
mlir::Value readSpan(GangBuilder &b, const SpanAccess &access,
                     mlir::Type element, bool isMaskingQuick);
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
