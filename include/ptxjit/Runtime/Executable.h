//===- Executable.h - The API for C++ programs ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This and Error.h are the headers that are installed. A device pointer is a
// host pointer, so kernels work on the caller's own memory.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_RUNTIME_EXECUTABLE_H
#define PTXJIT_RUNTIME_EXECUTABLE_H

#include "ptxjit/Runtime/Error.h"

#include <array>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace ptxjit::runtime {

class Module;

struct LoadOptions {
  /// What diagnostics call the text.
  std::string name = "module.ptx";
  /// Whether a loose spelling is an error rather than a warning.
  bool strict = false;
  /// Flags of the command line, such as {"--device", "sm_13"}. They override
  /// the environment.
  std::map<std::string, std::string> flags;
};

struct Extents {
  uint32_t x = 1, y = 1, z = 1;
};

struct LaunchShape {
  Extents grid, block;
  uint32_t sharedBytes = 0;
  /// Whether the blocks may all wait for each other.
  bool cooperative = false;
  /// The blocks of a cluster, unless the kernel says so itself.
  std::optional<Extents> cluster = std::nullopt;
};

/// Loaded PTX, whose kernels run while the caller waits. A fault ends only the
/// launches that are under way. Thread-safe, and copies share everything.
class PTXJIT_API Executable {
public:
  using Bytes = std::span<const std::byte>;

  /// `image` is PTX, an object file, or a fatbin or cubin that holds PTX.
  static Result<Executable> load(std::string_view image,
                                 const LoadOptions &options = {});

  const std::vector<std::string> &getWarnings() const;
  /// The memory of a `.global` or `.const` variable.
  Result<std::span<char>> getVariable(std::string_view name) const;

  /// Each argument must have the size of its parameter.
  template <typename... Args>
  Error launch(std::string_view kernel, const LaunchShape &shape,
               Args... arguments) const {
    static_assert((std::is_trivially_copyable_v<Args> && ...),
                  "a kernel takes its arguments as bytes");
    std::array<Bytes, sizeof...(Args)> bytes = {
        std::as_bytes(std::span(&arguments, 1))...};
    return launchBytes(kernel, shape, bytes);
  }
  /// `arrays` gives the checks the bounds of what the arguments point to.
  Error launchBytes(std::string_view kernel, const LaunchShape &shape,
                    std::span<const Bytes> arguments,
                    std::span<const Bytes> arrays = {}) const;

  /// Makes the launches that are under way fail.
  void cancel() const;

  /// For ptx-jit's own faces; its header is not installed.
  Module &getModule() const;

private:
  struct State;

  explicit Executable(std::shared_ptr<State> state) : state(std::move(state)) {}

  std::shared_ptr<State> state;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_RUNTIME_EXECUTABLE_H
