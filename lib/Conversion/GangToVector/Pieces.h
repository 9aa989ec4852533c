//===- Pieces.h - Accesses in parts of vectors ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CONVERSION_GANGTOVECTOR_PIECES_H
#define PTXJIT_LIB_CONVERSION_GANGTOVECTOR_PIECES_H

#include "Conversion/Lanes/ShuffleNetwork.h"

namespace ptxjit {

/// In bytes. Memory is mapped in no smaller units.
inline constexpr int64_t kSmallestPage = 4096;

/// Some bytes on from one of an access's pointers.
struct Place {
  auto operator<=>(const Place &) const = default;
  Place operator+(int64_t bytes) const { return {pointer, offset + bytes}; }

  unsigned pointer = 0;
  int64_t offset = 0;
};

/// One element of the vectors that a chunk loads or stores.
struct Slot {
  /// None if its lane is known to be off.
  std::optional<Place> place;
  bool isUsed = true;
};

/// Pieces of memory of one length, up to a segment of a vector. They are put
/// together so that no shuffle has to take an element to another segment.
class Pieces {
public:
  /// The cheapest pieces for `slots`, which are `lanes` to a vector. All lanes
  /// that have a place must make the access.
  static Pieces find(llvm::ArrayRef<Slot> slots, int64_t lanes, int64_t size,
                     bool isStore, const CostModel &costs);

  /// In instructions.
  double getCost() const { return cost; }

  using PointerTo = llvm::function_ref<mlir::Value(Place)>;
  GangBuilder::Values read(GangBuilder &b, PointerTo pointerTo,
                           mlir::Type element) const;
  void write(GangBuilder &b, PointerTo pointerTo,
             llvm::ArrayRef<mlir::Value> vectors) const;

private:
  class Planner;

  int64_t size = 0, length = 0;
  /// For each vector, the pieces that make it up.
  llvm::SmallVector<llvm::SmallVector<std::optional<Place>, 4>, 4> starts;
  std::optional<ShuffleNetwork> network;
  double cost = 0;
};

} // namespace ptxjit

#endif // PTXJIT_LIB_CONVERSION_GANGTOVECTOR_PIECES_H
