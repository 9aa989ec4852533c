#pragma once

#include "bench.h"

namespace bench {

using Half = _Float16;

// One way that Triton compiled a kernel, with what kernels.py prints of it.
struct Form {
  const char *kernel;
  int warps;
  unsigned shared_bytes;
  // For each block, which makes its tensor descriptors there.
  size_t scratch_bytes = 0;

  template <class... Args>
  std::function<void(Device &)> launches(Workload &w, Dim grid, Args... args) {
    auto scratch = w.scratch<char>(1 + scratch_bytes * grid.x * grid.y);
    return [=, form = *this](Device &d) {
      // Triton adds two scratch pointers, the second for its profiler.
      d.launch(form.kernel, {grid, 32 * form.warps, form.shared_bytes}, args...,
               scratch, uint64_t(0));
    };
  }
};

} // namespace bench
