//===- Lookahead.h - Compiling the kernels that may come next -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A test suite launches one new kernel after another, mostly in the order of
// their text, and waits for each with its other cores idle. So while a launch
// waits for the first tier, those compile the kernels that follow. A *guess* is
// used only if it is for the very request that a later launch makes.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_KERNELS_LOOKAHEAD_H
#define PTXJIT_LIB_RUNTIME_KERNELS_LOOKAHEAD_H

#include "ptxjit/JIT/Compiler.h"
#include "ptxjit/Runtime/Loading/Program.h"

#include <future>
#include <map>
#include <sys/types.h>

namespace ptxjit::runtime {

/// For one program. Its threads keep it alive. Thread-safe.
class Lookahead : public std::enable_shared_from_this<Lookahead> {
public:
  Lookahead(Program program, Options options, unsigned cores);

  /// As `compileKernel`, for the first tier, and with the help of other cores.
  llvm::Expected<KernelObject> compile(const CompileRequest &request);

private:
  /// What a request for the first tier has besides its kernel.
  struct Recipe {
    BlockShape block;
    CompileOptions options;
    std::vector<unsigned> multiples;
    Plan plan;

    bool operator==(const Recipe &) const = default;
  };

  struct Guess {
    /// Set once the kernel is parsed, if it is to be compiled.
    std::optional<Recipe> recipe;
    std::future<std::optional<KernelObject>> object;
  };

  std::optional<size_t> chooseKernel();
  Recipe predict(const KernelInfo &kernel) const;
  void startThreads(unsigned count);
  bool guess();

  const Program program;
  const Options options;
  const unsigned cores;
  const std::vector<std::string_view> names;

  std::mutex mutex;
  /// The process that the threads and the guesses belong to.
  pid_t process = 0;
  unsigned threads = 0, waiters = 0;
  /// The kernels that have been launched, by name, each with its last recipe.
  std::map<llvm::StringRef, Recipe> launched;
  /// The index of the last of them.
  size_t last = 0;
  /// By the kernel's index. A guess that has been used has no object.
  std::map<size_t, Guess> guesses;
  size_t used = 0;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_KERNELS_LOOKAHEAD_H
