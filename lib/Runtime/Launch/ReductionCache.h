//===- ReductionCache.h - Many reductions for one atomic ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An atomic instruction costs as much as dozens of others. So a worker only
// logs deferred reductions. When it has many, it copies the lines that they go
// to, applies them to the copies, and puts each word of 8 bytes back with one
// compare-and-swap. If that succeeds, it is as if the word's reductions had all
// been done just then, one after another. If the word has changed meanwhile,
// they are done again. No sum is rearranged, and no other thread, stream or
// host program has to take part.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_LAUNCH_REDUCTIONCACHE_H
#define PTXJIT_LIB_RUNTIME_LAUNCH_REDUCTIONCACHE_H

#include "ptxjit/ABI/Reduction.h"

#include <cstddef>
#include <memory>

namespace ptxjit::runtime {

/// One worker's. A fault may leave any method, after which `discard` must come.
class ReductionCache {
public:
  ReductionCache();
  ~ReductionCache();

  /// The reductions take effect now or later, in their order for each address.
  void add(const abi::ReductionRecord &record);
  /// Makes all take effect.
  void commit();
  /// Forgets those that have not.
  void discard();

  /// While it works, the PTX line of the latest reduction; otherwise 0.
  uint32_t getLine() const { return isWorking ? line : 0; }

private:
  struct Tables;

  void log(const abi::ReductionRecord &record);
  void takeIn(abi::ReductionForm form, uint64_t element, size_t entry);
  void forEachEntry(auto visit) const;
  void applyOneByOne();
  void applyToCopies();
  void replay();

  /// Most threads never need them.
  std::unique_ptr<Tables> tables;
  /// How many lines have a slot, how many reductions are in the log, and how
  /// many of those found their slot taken.
  unsigned lines = 0, logged = 0, conflicts = 0;
  /// How many more reductions are done at once, with the log empty.
  int64_t bypassed = 0;
  /// These are read after a fault.
  volatile uint32_t line = 0;
  volatile bool isWorking = false;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_LAUNCH_REDUCTIONCACHE_H
