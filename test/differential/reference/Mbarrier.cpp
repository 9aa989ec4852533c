//===- Mbarrier.cpp - The phases of an mbarrier ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Mbarrier.h"

using namespace reference;

void Mbarrier::update(Accessor &by, int64_t arrivals, int64_t bytes) {
  by.signal(current);
  pending -= arrivals;
  pendingBytes += bytes;
  if (pending < 0)
    throw Invalid("an mbarrier has too many arrivals");
  if (pending || pendingBytes)
    return;
  ++phase;
  pending = count;
  ended = current;
}

bool Mbarrier::test(Accessor &by, uint64_t parity) const {
  if (phase % 2 == parity)
    return false;
  merge(by.known, ended);
  return true;
}
