//===- ShuffleNetwork.h - Several permutations at once --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CONVERSION_LANES_SHUFFLENETWORK_H
#define PTXJIT_LIB_CONVERSION_LANES_SHUFFLENETWORK_H

#include "GangBuilder.h"
#include "ptxjit/Target/CostModel.h"

namespace ptxjit {

/// For each element of a vector, its index in a row of equally long vectors. A
/// negative one stands for any value.
using Picks = llvm::SmallVector<int64_t, 16>;

/// Makes vectors of the elements of others, with shuffles that results share.
/// Transposing 4 vectors takes 8 of them, where one result at a time takes 12.
class ShuffleNetwork {
public:
  /// `size` is the bytes in an element.
  ShuffleNetwork(unsigned sources, llvm::ArrayRef<Picks> results, int64_t size);

  /// In instructions.
  double getCost(const CostModel &costs) const;
  GangBuilder::Values build(GangBuilder &b,
                            llvm::ArrayRef<mlir::Value> inputs) const;

  /// Shuffles are cheapest within each so many bytes of a vector.
  static constexpr int64_t kSegmentBytes = 16;

private:
  using Inputs = llvm::SmallVector<int64_t, 4>;
  Inputs getInputs(const Picks &picks) const;
  bool staysInSegments(const Picks &picks) const;
  bool share(size_t first, size_t second, int64_t middle);

  unsigned sources, results;
  int64_t length, segment;
  /// The results, and then what they share. These count as further sources.
  llvm::SmallVector<Picks, 4> steps;
};

} // namespace ptxjit

#endif // PTXJIT_LIB_CONVERSION_LANES_SHUFFLENETWORK_H
