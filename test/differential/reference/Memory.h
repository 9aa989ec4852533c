//===- Memory.h - Memory that notices races -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each byte remembers its last write, so a race shows when the write happens to
// come first. A launch is run in two opposite orders to make sure that it does.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_TEST_DIFFERENTIAL_MEMORY_H
#define PTXJIT_TEST_DIFFERENTIAL_MEMORY_H

#include "Program.h"

namespace reference {

constexpr unsigned kWarpSize = 32;

/// For each thread of a cluster, how many of its signals are known of. A signal
/// is an arrival at an mbarrier, or at a barrier for part of a block.
using Signals = std::vector<uint32_t>;

void merge(Signals &into, const Signals &from);

/// Who makes an access, and what they have waited for.
struct Accessor {
  /// Adds all that the thread has done or knows of to `signals`.
  void signal(Signals &signals);

  uint32_t cluster = 0;
  uint16_t rank = 0, thread = 0;
  /// The thread's number in its cluster.
  uint16_t member = 0;
  /// The steps of `barrier.cluster` so far.
  uint32_t arrivals = 0, waits = 0;
  uint32_t sent = 0;
  Signals known = {};
  /// The block's barriers so far.
  uint32_t epoch = 0;
  /// For each lane of the warp, the `bar.warp.sync` that it is known to have
  /// reached.
  std::array<uint32_t, kWarpSize> clocks = {};
};

/// A variable or a buffer.
class Object {
public:
  /// A variable, which is undefined at first.
  explicit Object(size_t size) : bytes(size, 0), writes(size) {}
  /// A buffer, which repeats `pattern` for as far as it is accessed.
  explicit Object(std::string_view pattern) : pattern(pattern) {}

  Value load(const Accessor &by, uint64_t offset, unsigned size);
  /// `atomic` is the operation that gave `value`, if any.
  void store(const Accessor &by, uint64_t offset, unsigned size, Value value,
             Op atomic = Op::None);
  /// The bits that an atomic starts from.
  Value loadForUpdate(uint64_t offset, unsigned size);
  /// Makes bytes undefined until they are stored.
  void startCopy(const Accessor &by, uint64_t offset, unsigned size);
  /// Forbids stores, both earlier and later.
  void requireReadOnly();

  const std::string &getBytes() const { return bytes; }

private:
  struct Write {
    enum Writers : uint8_t { Nobody, Thread, Block, Cluster, Grid };
    bool precedes(const Accessor &access) const;

    uint32_t cluster = 0, arrivals = 0, epoch = 0, clock = 0, sent = 0;
    uint16_t rank = 0, thread = 0, member = 0;
    Writers writers = Nobody;
    Op atomic = Op::None;
  };

  void reach(uint64_t offset, unsigned size);
  bool isDefined(uint64_t offset) const;

  std::string_view pattern;
  std::string bytes;
  std::vector<Write> writes;
  bool readOnly = false;
};

} // namespace reference

#endif // PTXJIT_TEST_DIFFERENTIAL_MEMORY_H
