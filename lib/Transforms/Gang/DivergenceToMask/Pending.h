//===- Pending.h - The blocks that lanes wait at --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_TRANSFORMS_GANG_DIVERGENCETOMASK_PENDING_H
#define PTXJIT_LIB_TRANSFORMS_GANG_DIVERGENCETOMASK_PENDING_H

#include "mlir/IR/Value.h"
#include "llvm/ADT/ImmutableMap.h"

#include <deque>
#include <set>

namespace ptxjit {

/// The lanes that wait at one block.
struct Waiting {
  /// Their mask, and then the block's arguments.
  llvm::SmallVector<mlir::Value, 4> values;
  bool surelySome = false;
};

/// The waiting lanes, by the index of their block. Every edge has a copy that
/// differs little from the last, so copies share what they have in common.
class Pending {
  using Map = llvm::ImmutableMap<unsigned, const Waiting *>;

public:
  /// Must outlive all copies.
  class Storage {
    friend Pending;
    Map::Factory factory{/*canonicalize=*/false};
    std::deque<Waiting> entries;
  };

  explicit Pending(Storage &storage)
      : storage(&storage), map(storage.factory.getEmptyMap()) {}

  bool empty() const { return map.isEmpty(); }
  /// The lowest index.
  unsigned getFirst() const { return map.begin().getKey(); }
  const Waiting *lookup(unsigned index) const;
  void set(unsigned index, Waiting waiting);
  /// Removes an entry that exists.
  Waiting take(unsigned index);

  /// Adds the indices whose entries `other` does not share to `indices`.
  void findDifferences(const Pending &other, std::set<unsigned> &indices) const;

private:
  Storage *storage;
  Map map;
};

} // namespace ptxjit

#endif // PTXJIT_LIB_TRANSFORMS_GANG_DIVERGENCETOMASK_PENDING_H
