//===- KernelVariant.h - A kernel's code for one specialisation -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_KERNELS_KERNELVARIANT_H
#define PTXJIT_LIB_RUNTIME_KERNELS_KERNELVARIANT_H

#include "Specialization.h"
#include "Tuner.h"

namespace ptxjit::runtime {

struct KernelVariant : PlannedCode {
  KernelVariant(const ParsedModule &module, const KernelInfo &kernel,
                const Specialization &specialization, CompileOptions options,
                Plan plan)
      : specialization(specialization), options(std::move(options)),
        request{module,
                kernel,
                specialization.shape,
                this->options,
                specialization.multiples,
                specialization.values,
                specialization.memory.constants,
                specialization.memory.textures,
                plan,
                specialization.tunable} {}

  const Specialization &specialization;
  const CompileOptions options;
  /// What gives this very code.
  CompileRequest request;
  /// Keeps `entry` mapped.
  std::shared_ptr<void> mapping;
  /// A bit for each `KernelService` that the code calls.
  uint8_t services = 0;

  /// If it has other plans, this runs it and the code for those.
  std::optional<Tuner> tuner;
  std::vector<std::unique_ptr<KernelVariant>> challengers;
  /// What the runtime would ask for without timing anything, and so the name
  /// under which the cache keeps the outcome.
  Plan firstPlan;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_KERNELS_KERNELVARIANT_H
