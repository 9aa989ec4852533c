//===- Probe.h - What an inspected kernel reports -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A *probe* is a `ptx.host_call` of `kProbeFunction`. Unlike any other host
// function, that is called once for all of a gang's lanes in one warp, with a
// `ProbeRecord` for its inputs. The op's first input is its `ProbeSite`, and
// each of the others becomes a row.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_ABI_PROBE_H
#define PTXJIT_ABI_PROBE_H

#include "ptxjit/ABI/Kernel.h"

namespace ptxjit::abi {

inline constexpr char kProbeFunction[] = "probe";

enum class Probe : uint8_t {
  /// `size` instructions in a row, from number `place` of `listInstructions`.
  Run,
  /// Lanes go the same way if they agree in row 0.
  Branch,
  /// An access of `size` bytes at row 0 follows. If it writes, the further rows
  /// hold the bytes, or something that is equal only if the bytes are.
  Access,
  /// As `Access`, but reported only if it may be misaligned, or outside the
  /// bytes that start at row 1 and are as many as row 2 says.
  Bounds,
  Fence,
  /// In front of a barrier, and behind it. Row 0 is its number, and row 1 its
  /// count of threads, or 0.
  ArriveAtBarrier,
  LeaveBarrier,
  /// The same for a warp operation. Row 0 is its member mask.
  ArriveInWarp,
  LeaveInWarp,
  /// The paths that skip the barrier or warp operation at `place` have joined
  /// those that do not, and they go on to use shared memory.
  Rejoin,
  /// The `Access` in front of it writes by an asynchronous copy. Rows 0 and 1
  /// are the same.
  StartCopy,
  /// The thread's copies that are in no group become one.
  CommitCopies,
  /// The thread waits for its groups, but for as many of the latest as row 0
  /// says.
  AwaitCopies,
  /// The barrier in memory at row 0 takes over all of the thread's copies.
  TrackCopies,
  /// The mbarrier at row 0 is about to change. `size` is 1 if it is told to
  /// expect bytes.
  ChangeMbarrier,
  /// The mbarrier at row 0 was tested, with the result in row 1. It `Observes`
  /// if its loop may also be waiting for global memory.
  TestMbarrier,
  /// The runtime starts a bulk copy, whose accesses follow. Row 0 is its
  /// mbarrier, if it `Writes` shared memory. Row 1 is its tensor map, or 0.
  StartBulk,
  /// As those for `cp.async`, but for bulk copies and for `wgmma`.
  CommitBulk,
  AwaitBulk,
  CommitProducts,
  AwaitProducts,
  /// The thread uses a register that the `wgmma` at the line in row 0 may still
  /// be writing.
  UseSums,
  FenceProxy,
  /// The tensor map at row 0 is changed, or made ready for copies.
  ChangeMap,
  AcquireMap
};

enum class ProbeSpace : uint8_t { Generic, Shared, Local };

struct ProbeSite {
  enum Flag : uint8_t {
    Reads = 1,
    Writes = 2,
    /// Volatile or atomic.
    Strong = 4,
    /// Strong, and the thread uses what it reads.
    Observes = 8,
    /// Its ordering is `release` or stronger.
    Releases = 16,
    /// The `Bounds` are those of the variable that it must stay in, and not
    /// just a guess.
    Exact = 32,
    /// A barrier that all must reach by the same instruction.
    Aligned = 64,
    /// A barrier at which the thread goes on at once.
    Passes = 128,
    /// The last two again, for an access. It is an operation on an mbarrier, or
    /// it may be made later than its instruction.
    InMbarrier = Aligned,
    Async = Passes
  };

  bool has(Flag flag) const { return flags & flag; }

  Probe kind = Probe::Run;
  uint8_t flags = 0;
  ProbeSpace space = ProbeSpace::Generic;
  uint8_t size = 0;
  /// The PTX line, except for `Run`.
  uint32_t place = 0;
};

struct ProbeRecord {
  /// An address, and the widest store.
  static constexpr unsigned kMaxRows = 5;

  ProbeSite site;
  uint64_t lanes;
  /// Each has a value for every lane.
  const uint64_t *rows[kMaxRows];
};

/// Under the checks, the param window goes on with a table of these: for
/// shared memory, for the module's variables, and then for each 8 bytes of
/// parameters, for the allocation that they point into.
struct KnownRange {
  enum Index : uint8_t { Shared, Globals, FirstParameter };

  static constexpr uint32_t getOffset(uint32_t paramBytes, uint32_t index) {
    return ((paramBytes + 15) / 16 + index) * 16;
  }

  uint64_t start = 0;
  uint64_t bytes = 0;
};

/// A kernel that is compiled for a debugger makes ordinary host calls: of
/// `step(registers)` in front of each instruction, and of `set(register, bits)`
/// behind each write. Both give the thread's `DebugState`, which is followed by
/// 8 bytes for each register.
inline constexpr char kStepFunction[] = "step";
inline constexpr char kSetFunction[] = "set";

struct DebugState {
  uint32_t threadIdx[3];
  uint32_t blockIdx[3];
};

} // namespace ptxjit::abi

#endif // PTXJIT_ABI_PROBE_H
