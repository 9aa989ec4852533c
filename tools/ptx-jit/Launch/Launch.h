//===- Launch.h - The launch that a command line describes ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_TOOLS_PTX_JIT_LAUNCH_LAUNCH_H
#define PTXJIT_TOOLS_PTX_JIT_LAUNCH_LAUNCH_H

#include "Data/Argument.h"
#include "Support/CommandLine.h"
#include "ptxjit/Runtime/Streams/Stream.h"

namespace ptxjit::cli {

class Launch {
public:
  static std::vector<Flag> getFlags();

  /// Checks all of the command line, but compiles nothing.
  static Result<std::unique_ptr<Launch>> create(const CommandLine &line,
                                                runtime::Program program);

  ~Launch();

  /// Has later runs add their counts to `profile`.
  void setProfile(runtime::Profile &profile);
  void setCompileOptions(const CompileOptions &options) {
    kernel->setCompileOptions(options);
  }
  Error compile();
  Result<size_t> getCodeBytes() { return kernel->getCodeBytes(config, params); }
  /// Gives every buffer and module variable its first contents.
  void restoreInputs();
  /// Waits for the kernel.
  Error run();
  /// Does what --print and --save ask.
  Error writeOutputs() const;
  /// What each argument holds now, and then the module's variables.
  std::vector<Bytes> copyResults() const;
  /// Whether they are still `expected`, with any NaN matching any other.
  bool hasResults(llvm::ArrayRef<Bytes> expected) const;

  const runtime::Device &getDevice() const { return *device; }
  const KernelInfo &getKernelInfo() const { return kernel->getInfo(); }

private:
  struct Output {
    size_t argument;
    /// None to print it.
    std::optional<StringRef> path;
  };

  Error load(const CommandLine &line, runtime::Program program);
  Error readShape(const CommandLine &line);
  Error readArguments(const CommandLine &line);
  Error addArgument(StringRef text);
  Error readOutputs(const CommandLine &line);
  StringRef getValues(size_t argument) const;
  StringRef getGlobals() const;

  std::unique_ptr<runtime::Device> device;
  std::unique_ptr<runtime::Context> context;
  std::shared_ptr<runtime::Module> module;
  runtime::Kernel *kernel = nullptr;
  runtime::LaunchConfig config;

  std::vector<Argument> arguments;
  /// For each argument: its device memory, or null for a scalar.
  std::vector<char *> buffers;
  std::vector<char> params;
  std::optional<std::string> firstGlobals;
  std::vector<Output> outputs;
};

} // namespace ptxjit::cli

#endif // PTXJIT_TOOLS_PTX_JIT_LAUNCH_LAUNCH_H
