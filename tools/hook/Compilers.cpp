//===- Compilers.cpp - Making NVIDIA's compilers keep the PTX -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Compilers.h"

#include "StandIns.h"
#include "Wrappers.h"

#include <utility>

namespace ptxjit::hook {

/// Also finds those that are passed on, as in `-Xptxas=-O3,-lineinfo`.
static bool hasAny(Words options, std::initializer_list<string_view> names) {
  for (const char *option : options)
    for (string_view rest = option ? option : ""; !rest.empty();) {
      string_view word = takeFront(rest, rest.find_first_of("=, "));
      if (std::ranges::count(names, word))
        return true;
      rest = dropFront(rest, word.size() + 1);
    }
  return false;
}

/// Debug information includes the lines, and to ask for both gives a warning.
static bool hasLines(Words options) {
  return hasAny(options, {"-lineinfo", "--generate-line-info", "-g", "-G",
                          "--device-debug", "--debug"});
}

void keepPtxInProgram(const Invocation &invocation) {
  Words arguments = invocation.arguments;
  string_view name = getFileName(arguments.front());
  if (name == "ptxas" && !hasLines(arguments))
    invocation.restart("-lineinfo", nullptr);
  if (name == "nvlink" && !hasLines(arguments) &&
      hasAny(arguments, {"-dlto", "--dlto", "-lto", "--link-time-opt"}))
    invocation.restart("-Xptxas=-lineinfo", nullptr);
}

/// Both `nvrtcCompileProgram` and `nvJitLinkCreate`.
using Compile = int(void *handle, int count, const char *const *options);

/// A process may have several releases, each with many versions of a function.
static std::array<Compile *, 64> originals;

static int compileWithLines(void *handle, int count, const char *const *options,
                            Compile *original) {
  constexpr int kMaxCount = 1 << 16;
  if (count <= 0 || count > kMaxCount || !options)
    return original(handle, count, options);
  Words given(options, count);
  // For a virtual architecture there is no cubin, and with `-ptx` none either.
  bool makesCubin = std::ranges::any_of(given, [](const char *option) {
    return option && string_view(option).find("sm_") != string_view::npos;
  });
  if (!makesCubin || hasLines(given) || hasAny(given, {"-ptx"}))
    return original(handle, count, options);
  return withWord(given, "-lineinfo", [&](const char **all) {
    return original(handle, count + 1, all);
  });
}

template <size_t... Index>
static constexpr auto makeWrappers(std::index_sequence<Index...>) {
  return std::array<Compile *, sizeof...(Index)>{
      [](void *handle, int count, const char *const *options) {
        return compileWithLines(handle, count, options, originals[Index]);
      }...};
}

/// What stands for `original`, which is itself once no wrapper is left.
static Compile *wrap(Compile *original) {
  static constexpr auto kWrappers =
      makeWrappers(std::make_index_sequence<originals.size()>());
  for (size_t i = 0; i < originals.size(); ++i) {
    if (originals[i] && originals[i] != original)
      continue;
    originals[i] = original;
    return kWrappers[i];
  }
  return original;
}

void keepPtxInLibrary(const link_map &object, const ElfFile &file) {
  string_view stem = LibraryName(file.getSoname()).stem;
  if (!stem.starts_with("libnvrtc") && !stem.starts_with("libnvJitLink"))
    return;
  wrapExports(object, file, [](string_view name, void *original) {
    if (name != "nvrtcCompileProgram" && name != "nvJitLinkCreate" &&
        !name.starts_with("__nvJitLinkCreate_"))
      return original;
    return reinterpret_cast<void *>(
        wrap(reinterpret_cast<Compile *>(original)));
  });
}

} // namespace ptxjit::hook
