//===- Loading.h - What modules, libraries and links share ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CUDA_DRIVER_MODULES_LOADING_H
#define PTXJIT_LIB_CUDA_DRIVER_MODULES_LOADING_H

#include "CUDA/Driver/Core/Driver.h"
#include "ptxjit/Runtime/Loading/Image.h"

namespace ptxjit::driver {

/// The options of a load or a link. All but the logs and the time tune a GPU's
/// code, so they are only checked.
class JitOptions {
public:
  JitOptions() = default;
  /// `values` must outlive it.
  JitOptions(unsigned count, const CUjit_option *keys, void **values);

  bool isValid() const { return valid; }
  /// Fills the logs, and reports `error` in case the program ignores them.
  CUresult finish(const Error &error, std::string_view warnings = {}) const;

private:
  struct Log {
    void write(std::string_view text) const;

    char *buffer = nullptr;
    unsigned capacity = 0;
    /// Gets the length of the text.
    void **size = nullptr;
  };

  bool valid = true;
  Log info;
  Log errors;
  void **wallTime = nullptr;
  std::chrono::steady_clock::time_point start =
      std::chrono::steady_clock::now();
};

/// An image, and what diagnostics call it.
struct Source : runtime::ImageBytes {
  static Result<Source> fromFile(const char *path);
  static Result<Source> fromMemory(const void *image);

  std::string name;
};

/// Gives `use` the module, unless that cannot be loaded.
CUresult loadModule(Device &device, Result<Source> source,
                    const JitOptions &options,
                    const std::function<void(std::shared_ptr<Module>)> &use);

/// Reports an error in its text, as loading would.
Result<Kernel *> getKernel(Module &module, const char *name);

CUresult getVariable(Module &module, const char *name, CUdeviceptr *address,
                     size_t *bytes);

} // namespace ptxjit::driver

#endif // PTXJIT_LIB_CUDA_DRIVER_MODULES_LOADING_H
