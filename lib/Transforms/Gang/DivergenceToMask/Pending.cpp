//===- Pending.cpp - The blocks that lanes wait at ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Pending.h"

using namespace ptxjit;

const Waiting *Pending::lookup(unsigned index) const {
  const Waiting *const *entry = map.lookup(index);
  return entry ? *entry : nullptr;
}

void Pending::set(unsigned index, Waiting waiting) {
  map = storage->factory.add(
      map, index, &storage->entries.emplace_back(std::move(waiting)));
}

Waiting Pending::take(unsigned index) {
  const Waiting *waiting = lookup(index);
  map = storage->factory.remove(map, index);
  return *waiting;
}

void Pending::findDifferences(const Pending &other,
                              std::set<unsigned> &indices) const {
  using Iterator = Map::TreeTy::iterator;
  Iterator lhs(map.getRootWithoutRetain());
  Iterator rhs(other.map.getRootWithoutRetain());
  auto indexAt = [](const Iterator &at) {
    return at == Iterator() ? UINT_MAX : at->getValue().first;
  };
  while (lhs != Iterator() || rhs != Iterator()) {
    if (indexAt(lhs) != indexAt(rhs)) {
      Iterator &behind = indexAt(lhs) < indexAt(rhs) ? lhs : rhs;
      indices.insert(indexAt(behind));
      ++behind;
    } else if (&*lhs == &*rhs) {
      lhs.skipSubTree();
      rhs.skipSubTree();
    } else {
      if (lhs->getValue() != rhs->getValue())
        indices.insert(indexAt(lhs));
      ++lhs;
      ++rhs;
    }
  }
}
