//===- TestGrid.h - Runs kernels that are written in C++ ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_UNITTESTS_RUNTIME_LAUNCH_TESTGRID_H
#define PTXJIT_UNITTESTS_RUNTIME_LAUNCH_TESTGRID_H

#include "Runtime/Launch/GridLaunch.h"
#include "Runtime/Launch/HostFunctions.h"
#include "Runtime/Threads/WorkerPool.h"

#include <functional>

namespace ptxjit::runtime {

/// One thread of a resumable kernel, in front of a region.
struct TestThread {
  /// Leaves the thread's part of a barrier or collective.
  void offer(uint32_t key, uint32_t operand = 0, uint32_t value = 0) const {
    warp.key[lane] = key;
    warp.operand[lane] = operand;
    warp.value[lane] = value;
  }
  uint32_t getResult() const { return warp.result[lane]; }

  abi::BlockContext &block;
  abi::WarpState &warp;
  uint32_t index;
  uint32_t lane;
  uint32_t region;
};

/// Ends direct code with each thread in front of the region that `step` gives.
inline abi::Status
stopThreads(abi::BlockContext &block,
            const std::function<uint32_t(const TestThread &)> &step) {
  auto &state = *reinterpret_cast<abi::BlockState *>(block.frame);
  state.stopped = 1;
  for (uint32_t index = 0; index < block.ntid[0]; ++index) {
    abi::WarpState &warp = state.warps[index / abi::kWarpSize];
    uint32_t lane = index % abi::kWarpSize;
    warp.region[lane] = step({block, warp, index, lane, block.resumeRegion});
  }
  return abi::Status::Ok;
}

class TestGrid {
public:
  using Block = std::function<abi::Status(abi::BlockContext &)>;
  /// Returns the region that the thread stops in front of.
  using Step = std::function<uint32_t(const TestThread &)>;

  explicit TestGrid(unsigned workers = 1) : pool(workers) {}

  Error runDirect(const Block &block) {
    const Block *pointer = &block;
    code.entry = [](abi::BlockContext *context) {
      return (**reinterpret_cast<const Block **>(context->params))(*context);
    };
    return runGrid(
        {.code = code,
         .config = config,
         .params = {reinterpret_cast<const char *>(&pointer), sizeof(void *)},
         .handover = handover,
         .takesClusters = config.cluster.has_value(),
         .kernelName = "k",
         .fileName = "k.ptx"},
        pool, services);
  }

  /// `waits` is for the regions from 1 on; region r is at line 10 r. If there
  /// is `direct`, it runs region 0 and the others that are direct code.
  Error runResumable(std::initializer_list<abi::Wait> waits, const Step &step,
                     const Block &direct = {}) {
    std::vector<abi::ResumePoint> &points = code.layout.resumePoints;
    points = {{direct ? abi::Wait::Direct : abi::Wait::None, 0}};
    for (abi::Wait wait : waits)
      points.push_back({wait, 10 * static_cast<uint32_t>(points.size())});
    code.layout.gangWidth = gangWidth;
    code.layout.frameBytes = sizeof(abi::BlockState);
    return runDirect([&](abi::BlockContext &block) {
      if (points[block.resumeRegion].wait == abi::Wait::Direct)
        return direct(block);
      auto *warps = reinterpret_cast<abi::WarpState *>(block.frame);
      for (uint32_t member = 0; member < gangWidth; ++member) {
        uint32_t index = block.resumeThread + member;
        uint32_t lane = index % abi::kWarpSize;
        abi::WarpState &warp = warps[index / abi::kWarpSize];
        if ((block.resumeLanes >> member) & 1)
          warp.region[lane] =
              step({block, warp, index, lane, block.resumeRegion});
      }
      return abi::Status::Ok;
    });
  }

  LaunchConfig config;
  Handover *handover = nullptr;
  uint32_t gangWidth = abi::kWarpSize;

private:
  HostServices services;
  KernelCode code;
  WorkerPool pool;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_UNITTESTS_RUNTIME_LAUNCH_TESTGRID_H
