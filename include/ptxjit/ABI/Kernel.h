//===- Kernel.h - How compiled kernels are called -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The contract between generated code and the runtime. It is plain C++, so the
// runtime can include it without MLIR.
//
// A *gang* is the set of threads that run together as the lanes of vector code.
// A kernel comes in one of two forms:
//
//  - *Direct.* One call runs one whole block, barriers included.
//  - *Resumable.* The kernel is cut into regions at every point where a thread
//    may wait. One call runs one region for some lanes of one gang, and leaves
//    in `WarpState` where each of them stopped. The runtime decides who runs
//    next.
//
// A direct kernel may have *stops*, at which threads that cannot go on are left
// behind. It then returns early, and is resumable until they all stand at the
// next barrier. The runtime has it go on from there as a direct kernel again.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_ABI_KERNEL_H
#define PTXJIT_ABI_KERNEL_H

#include <atomic>
#include <cstdint>
#include <vector>

namespace ptxjit::abi {

inline constexpr unsigned kWarpSize = 32;
inline constexpr unsigned kMaxThreadsPerBlock = 1024;
inline constexpr unsigned kMaxGangWidth = 256;
inline constexpr unsigned kBarrierCount = 16;

/// The bytes in a line of the host's caches. Only speed depends on it.
inline constexpr int64_t kCacheLine = 64;

/// The alignment of every window in `BlockContext`.
inline constexpr unsigned kWindowAlignment = 1024;

/// How much of the address space after `BlockContext::shared` counts as shared
/// memory when a generic address is classified.
inline constexpr unsigned kSharedWindowBytes = 256 * 1024;

/// The shared windows of a cluster's blocks lie `1 << kRankShift` bytes apart,
/// in the order of their ranks, as they do on a GPU.
inline constexpr unsigned kRankShift = 24;
inline constexpr unsigned kMaxClusterBlocks = 16;

/// The generic addresses of every thread's local memory. No host memory lies
/// there, so a kernel moves them to the thread's own before it uses them.
inline constexpr uint64_t kLocalWindow = uint64_t{1} << 47;
inline constexpr unsigned kLocalWindowBytes = 16 << 20;

inline bool isInLocalWindow(uint64_t address) {
  return address - kLocalWindow < kLocalWindowBytes;
}

/// What a kernel returns.
enum class Status : uint32_t {
  Ok,
  Trap,
  Assert,
  StackOverflow,
  InvalidCall,
  OutsideSurface,
  Misaligned,
  Cancelled
};

/// What the threads that stop in front of a region wait for. `key`, `operand`,
/// `value` and `result` are their entries in `WarpState`.
enum class Wait : uint8_t {
  /// Nothing; they may go on at once.
  None,
  /// They found nothing new in a polling loop, so all others come first.
  Poll,
  /// The same, in a kernel that polls only shared memory. So its blocks wait
  /// for
  /// none outside their cluster.
  PollInCluster,
  /// Barrier `key`, until `operand` threads have come, or all that have not
  /// exited if that is 0. `result` is how many came with `value` not 0.
  Barrier,
  /// As `Barrier`, but they are only counted, and go on.
  Arrive,
  /// All lanes of the warp that have not exited, in front of this very region.
  Converge,
  /// The start of the kernel or barrier `key`, in front of direct code. When
  /// all that have not exited are there, one call runs the whole block.
  Direct,
  // In the rest, `key` is the member mask. Members that have not exited must
  // all wait with the same kind and mask, in front of any region.
  WarpSync,
  /// `result` is the `value` of lane `operand`.
  Shuffle,
  /// `result` is the set of members whose `value` is not 0.
  Vote,
  /// `result` is the set of members with the same `value` and `operand`.
  Match,
  // `result` combines the members' `value`s.
  ReduceAdd,
  ReduceAnd,
  ReduceOr,
  ReduceXor,
  ReduceMinS,
  ReduceMaxS,
  ReduceMinU,
  ReduceMaxU
};

inline bool isPoll(Wait wait) {
  return wait == Wait::Poll || wait == Wait::PollInCluster;
}

/// The `WarpState::region` of a thread that has exited.
inline constexpr uint32_t kExited = ~0U;

/// Where the lanes of one warp stand. Every thread starts at region 0.
struct WarpState {
  uint32_t region[kWarpSize];
  uint32_t key[kWarpSize];
  uint32_t operand[kWarpSize];
  uint32_t value[kWarpSize];
  uint32_t result[kWarpSize];
};

/// What the frame window starts with, in a kernel that has resume points.
struct BlockState {
  WarpState warps[kMaxThreadsPerBlock / kWarpSize];
  /// Direct code sets this if it returns because threads have stopped. Only
  /// then does `warps` say where each thread of the block stands.
  uint32_t stopped;
};

struct ResumePoint {
  Wait wait;
  /// The PTX line of the instruction that waits.
  uint32_t line;
};

/// What the runtime must know to call a compiled kernel.
struct KernelLayout {
  /// Threads in a gang; at most `kWarpSize` in a resumable kernel.
  uint32_t gangWidth = 1;
  /// The sizes of the local and frame windows, for a whole block.
  uint64_t localBytes = 0;
  uint64_t frameBytes = 0;
  /// One for each region; empty for a direct kernel without stops.
  std::vector<ResumePoint> resumePoints;
};

/// A kernel's only argument. The kernel writes only the `fault` fields.
struct BlockContext {
  uint32_t ntid[3];
  uint32_t ctaid[3];
  uint32_t nctaid[3];
  uint32_t dynamicSharedBytes;
  /// `%smid` and `%nsmid`.
  uint32_t worker;
  uint32_t workers;
  uint32_t gridId;
  /// `%envreg1` and `%envreg2`: where a cooperative grid keeps its barrier.
  uint32_t workspaceHigh;
  uint32_t workspaceLow;
  /// `%cluster_nctaid`, `%cluster_ctarank` and `%is_explicit_cluster`.
  uint32_t cluster[3];
  uint32_t clusterRank;
  uint32_t isExplicitCluster;

  /// For a resumable kernel: the region to run, the first thread of the gang,
  /// and which of the gang's lanes take part. Direct code reads only the first.
  uint32_t resumeRegion;
  uint32_t resumeThread;
  uint32_t resumeLanes;

  /// With a fault, the PTX line and the linear index of one faulting thread.
  uint32_t faultLine;
  uint32_t faultThread;

  /// The windows. `shared`, `local` and `frame` belong to the resident block,
  /// `constants` and `globals` to the module, and `params` to the launch.
  char *globals;
  char *shared;
  char *local;
  char *constants;
  char *params;
  char *frame;

  /// Not 0 once the launch is to end. Only the runtime reads it.
  const std::atomic<uint32_t> *cancelled;
  /// For the host functions' own use.
  void *host;
};

using KernelEntry = Status (*)(BlockContext *);

/// What `ptx.host_call` calls: the context, the thread's linear index in its
/// block, and the op's inputs. The runtime provides these, and the JIT finds
/// each by its name here:
///
///     vprintf(format, arguments, local)
///     malloc(bytes)    aligned_malloc(bytes, alignment)    free(address)
///     assertfail(message, file, line, function)
///     clock()    globaltimer()
///
/// Pointers are host addresses, except for those within `arguments`; `local` is
/// the host address of the thread's local memory. `assertfail` only reports; a
/// `ptx.trap` follows it.
using HostFunction = uint64_t (*)(BlockContext *, uint32_t thread,
                                  const uint64_t *inputs);

/// What stands in front of a host function's name in an object file.
inline constexpr const char *kHostFunctionPrefix = "ptxjit_host_";

} // namespace ptxjit::abi

#endif // PTXJIT_ABI_KERNEL_H
