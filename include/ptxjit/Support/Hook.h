//===- Hook.h - What others must know of the hook -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The hook, in tools/hook, is what `ptx-jit exec` has the loader put into every
// process. `ptx-jit doctor` says what it will do.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_SUPPORT_HOOK_H
#define PTXJIT_SUPPORT_HOOK_H

#include <string_view>

namespace ptxjit {

/// After the folder of the CUDA libraries. The loader expands it.
inline constexpr std::string_view kHookPath = "/hook/$PLATFORM.so";
/// The same for the hook that a running process can open.
inline constexpr std::string_view kLateHookPath = "/hook/late.so";

/// The private symbols of NVIDIA's static runtime start with this.
inline constexpr std::string_view kStaticRuntimePrefix = "libcudart_static_";

/// The soname of the runtime whose functions `defines` knows, or nothing if it
/// is older than CUDA 12. Only that release gave its properties a new name.
template <typename Predicate>
std::string_view identifyStaticRuntime(Predicate defines) {
  return defines("cudaGetDeviceProperties_v2") ? "libcudart.so.12"
         : defines("cudaLibraryLoadData")      ? "libcudart.so.13"
                                               : "";
}

/// auditwheel bundles `libcudart.so.12` as `libcudart-1a2b3c4d.so.12.9.79`.
/// Gives `libcudart` for `libcudart-1a2b3c4d`, and nothing for a name without a
/// hash.
inline std::string_view removeBundleHash(std::string_view stem) {
  constexpr size_t kDigits = 8;
  size_t dash = stem.find_last_not_of("0123456789abcdef");
  if (dash == stem.npos || stem[dash] != '-' ||
      stem.size() - dash != kDigits + 1)
    return {};
  return {stem.data(), dash};
}

struct StaticLibrary {
  std::string_view name;
  /// One that every user of the library needs.
  std::string_view function;
};

inline constexpr StaticLibrary kStaticLibraries[] = {
    {"libcublas.so", "cublasCreate_v2"},
    {"libcublasLt.so", "cublasLtCreate"},
    {"libcufft.so", "cufftCreate"},
    {"libcurand.so", "curandCreateGenerator"}};

} // namespace ptxjit

#endif // PTXJIT_SUPPORT_HOOK_H
