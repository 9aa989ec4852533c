//===- KernelVariant.h - A kernel's code for one specialisation -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_KERNELS_KERNELVARIANT_H
#define PTXJIT_LIB_RUNTIME_KERNELS_KERNELVARIANT_H

#include "Runtime/Launch/GridLaunch.h"
#include "Specialization.h"
#include "ptxjit/JIT/Compiler.h"

namespace ptxjit::runtime {

struct KernelVariant : KernelCode {
  KernelVariant(const ParsedModule &module, const KernelInfo &kernel,
                const Specialization &specialization, CompileOptions options)
      : specialization(specialization), options(std::move(options)),
        request{module,
                kernel,
                specialization.shape,
                this->options,
                specialization.multiples,
                specialization.values} {}

  const Specialization &specialization;
  const CompileOptions options;
  /// What gives this very code.
  const CompileRequest request;
  /// Keeps `entry` mapped.
  std::shared_ptr<void> mapping;
  /// A bit for each `KernelService` that the code calls.
  uint8_t services = 0;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_KERNELS_KERNELVARIANT_H
