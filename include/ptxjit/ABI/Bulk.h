//===- Bulk.h - The host functions that copy in bulk ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A bulk or tensor copy is an `abi::HostFunction`. When that returns, the copy
// is complete and its mbarrier has been told so.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_ABI_BULK_H
#define PTXJIT_ABI_BULK_H

#include "ptxjit/ABI/TensorMap.h"

namespace ptxjit::abi {

inline constexpr char kBulkFunction[] = "bulk_copy";
inline constexpr char kTensorFunction[] = "tensor_copy";

/// Addresses and sizes are multiples of this.
inline constexpr unsigned kPieceBytes = 16;

/// What a copy does with the values that are at its target.
enum class BulkOp : uint8_t { Copy, Add, Min, Max, Inc, Dec, And, Or, Xor };

/// What the instruction itself says.
struct BulkSite {
  enum class Route : uint8_t { Load, Store, WithinCluster };
  /// Which elements of a tensor it takes: a box, a column of pixels, or the
  /// same columns of four rows.
  enum class Mode : uint8_t { Tile, Im2col, FourRows };

  Route route;
  BulkOp op;
  /// A tensor copy takes its type from the map, and has the others instead.
  ElementType type;
  Mode mode : 4;
  uint8_t rank : 4;
  uint32_t line;
};

/// The inputs that both functions start with.
struct BulkInputs {
  /// `ranks` if there is no multicast.
  static constexpr uint64_t kOneBlock = ~uint64_t{0};

  BulkSite site;
  /// Offsets into the shared window. That of a store is its source, and its
  /// `barrier` means nothing.
  int64_t shared, barrier;
  /// The set of blocks that get the data and the signal, at those offsets.
  uint64_t ranks;
};

struct LinearInputs : BulkInputs {
  /// The other end: a host address or, within a cluster, the source's offset.
  uint64_t other;
  uint64_t bytes;
  /// The bytes at either end that are left out.
  uint64_t head, tail;
  /// Has a bit for each byte of a piece that is copied.
  uint64_t byteMask;
};

struct TensorInputs : BulkInputs {
  const TensorMap *map;
  /// 16 bits for each axis of an im2col load's pixels.
  uint64_t offsets;
  /// Only as many as the instruction has.
  int64_t coordinates[TensorMap::kMaxRank];
};

} // namespace ptxjit::abi

#endif // PTXJIT_ABI_BULK_H
