//===- Specialization.h - Which code serves a launch ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_KERNELS_SPECIALIZATION_H
#define PTXJIT_LIB_RUNTIME_KERNELS_SPECIALIZATION_H

#include "MemoryFacts.h"
#include "ptxjit/Runtime/Launch/LaunchConfig.h"

#include <atomic>
#include <chrono>
#include <memory>
#include <span>

namespace ptxjit::runtime {

/// What a variant of a kernel is compiled for.
struct Specialization {
  /// Adds its lifetime to the time of a first tier.
  class Timer {
  public:
    explicit Timer(const Specialization &code) : code(code) {
      if (code.quick)
        start = Clock::now();
    }
    ~Timer() {
      if (code.quick)
        code.nanoseconds +=
            std::chrono::nanoseconds(Clock::now() - start).count();
    }

  private:
    using Clock = std::chrono::steady_clock;

    const Specialization &code;
    Clock::time_point start;
  };

  BlockShape shape = {};
  /// As in `CompileRequest`.
  std::vector<unsigned> multiples;
  std::vector<int> values;
  MemoryFacts memory;
  /// Whether a `Tuner` may choose its plan.
  bool tunable = false;
  /// Whether it is the first tier, which is compiled as at `-O1`.
  bool quick = false;
  /// How long the first tier has run.
  mutable std::atomic<int64_t> nanoseconds = 0;
};

/// Decides what one kernel is compiled for, launch by launch. Compiling is what
/// a small launch waits for, so it gets the first tier until that proves hot.
/// Other launches get code that relies on their sizes being round numbers,
/// and on their strides and constants staying the same, until a launch breaks
/// that.
class Specializer {
public:
  /// After this many block shapes, a kernel gets code that takes any.
  static constexpr size_t kMaxShapes = 8;
  /// Likewise for the formats of its textures. Code for any is much larger.
  static constexpr size_t kMaxFormats = 4;
  static constexpr uint64_t kMaxQuickThreads = 1 << 15;
  static constexpr std::chrono::milliseconds kMaxQuickTime{10};

  explicit Specializer(const KernelInfo &info) : info(info) {}

  /// `params` and `memory` may be empty, to rely on nothing there. The result
  /// stays valid, and has the same address each time it is chosen.
  const Specialization &choose(const LaunchConfig &config,
                               std::span<const char> params, bool mayBeQuick,
                               const MemoryFacts &memory = {},
                               bool mayBeTuned = false);

private:
  BlockShape chooseShape(const Dim3 &block);
  std::vector<unsigned> chooseMultiples(std::span<const char> params,
                                        bool quick) const;
  std::vector<int> chooseValues(std::span<const char> params,
                                const BlockShape &shape) const;
  std::vector<KnownConstant> chooseConstants(const MemoryFacts &memory) const;
  std::vector<KnownTexture> chooseTextures(const MemoryFacts &memory) const;

  const KernelInfo &info;
  std::vector<BlockShape> shapes;
  std::vector<std::unique_ptr<Specialization>> chosen;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_KERNELS_SPECIALIZATION_H
