//===- KernelVariant.h - A kernel's code for one specialisation -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_KERNELS_KERNELVARIANT_H
#define PTXJIT_LIB_RUNTIME_KERNELS_KERNELVARIANT_H

#include "Specialization.h"
#include "Tuner.h"
#include "ptxjit/Runtime/Loading/Program.h"

#include <sys/types.h>

namespace ptxjit::runtime {

/// It owns all that compiling it takes, which may outlast its module.
struct KernelVariant : PlannedCode {
  KernelVariant(Program program, const KernelInfo &kernel,
                Specialization specialization, CompileOptions options,
                Plan plan)
      : program(std::move(program)), specialization(std::move(specialization)),
        options(std::move(options)),
        request{this->program.getParsed(),
                kernel,
                this->specialization.shape,
                this->options,
                this->specialization.multiples,
                this->specialization.values,
                this->specialization.memory.constants,
                this->specialization.memory.textures,
                plan,
                this->specialization.tunable} {}

  enum class State : uint8_t { Unbuilt, Ready, Failed };

  bool isReady() const { return state == State::Ready; }

  const Program program;
  const Specialization specialization;
  const CompileOptions options;
  /// What gives this very code.
  CompileRequest request;
  /// For code that is tunable, the plans that have been timed, with its own
  /// first.
  std::vector<Plan> tried;
  /// What the runtime would ask for without timing anything, and so the name
  /// under which the cache keeps the outcome.
  Plan firstPlan;
  /// The process that has queued it for the background, if any.
  pid_t queuedBy = 0;

  /// Until this changes, the code and all that follows belong to the builder.
  std::atomic<State> state = State::Unbuilt;
  Seconds buildTime{};
  /// Keeps `entry` mapped.
  std::shared_ptr<void> mapping;
  /// A bit for each `KernelService` that the code calls.
  uint8_t services = 0;
  /// If it has other plans, this runs it and the code for those.
  std::optional<Tuner> tuner;
  std::vector<std::shared_ptr<KernelVariant>> challengers;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_KERNELS_KERNELVARIANT_H
