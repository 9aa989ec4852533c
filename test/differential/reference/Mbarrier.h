//===- Mbarrier.h - The phases of an mbarrier -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_TEST_DIFFERENTIAL_MBARRIER_H
#define PTXJIT_TEST_DIFFERENTIAL_MBARRIER_H

#include "Memory.h"

namespace reference {

class Mbarrier {
public:
  explicit Mbarrier(int64_t count) : count(count), pending(count) {}

  /// Counts `arrivals`, and expects `bytes` more, or fewer if that is negative.
  void update(Accessor &by, int64_t arrivals, int64_t bytes);
  /// Whether the last phase of that parity has ended.
  bool test(Accessor &by, uint64_t parity) const;

private:
  int64_t count, pending, pendingBytes = 0;
  unsigned phase = 0;
  Signals current, ended;
};

} // namespace reference

#endif // PTXJIT_TEST_DIFFERENTIAL_MBARRIER_H
