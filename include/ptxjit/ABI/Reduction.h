//===- Reduction.h - How kernels hand over reductions ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_ABI_REDUCTION_H
#define PTXJIT_ABI_REDUCTION_H

#include <cstdint>

namespace ptxjit::abi {

/// The host function whose inputs are a `ReductionRecord`.
inline constexpr char kReduceFunction[] = "reduce";
/// The one that makes all reductions so far take effect. It has no inputs.
inline constexpr char kCommitFunction[] = "commit_reductions";

/// `AddF` flushes the subnormal operands and result of an f32.
enum class Reduction : uint8_t {
  Add,
  And,
  Or,
  Xor,
  MinS,
  MaxS,
  MinU,
  MaxU,
  AddF
};

struct ReductionForm {
  Reduction kind;
  /// Of an element: 4 or 8. It divides the element's address.
  uint8_t bytes;

  bool operator==(const ReductionForm &) const = default;
};

/// The runtime's cache for reductions, and each of its lines.
inline constexpr uint32_t kReductionCacheBytes = 1 << 17;
inline constexpr uint32_t kReductionLineBytes = 64;

/// One reduction of global memory, by some lanes of a gang.
struct ReductionRecord {
  static constexpr unsigned kMaxLanes = 64;

  /// A bit for each lane that takes part.
  uint64_t lanes;
  /// Arrays with an element for each lane. Operands are zero-extended.
  const uint64_t *addresses;
  const uint64_t *operands;
  /// Where in the cache each address goes, since vector code finds that sooner.
  /// A kernel may choose any one way that moves whole lines.
  const uint32_t *places;
  uint32_t line;
  ReductionForm form;
};

} // namespace ptxjit::abi

#endif // PTXJIT_ABI_REDUCTION_H
