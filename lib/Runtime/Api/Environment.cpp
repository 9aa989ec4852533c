//===- Environment.cpp - What makes a process use our libraries -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Api/Environment.h"

#include "Runtime/Support/MakeError.h"
#include "ptxjit/Support/Hook.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Regex.h"

#include <cstdlib>
#include <link.h>
#include <paths.h>

namespace ptxjit::runtime {

using llvm::StringRef;

/// The entries of a variable that lists paths, but for those that end in
/// `ours`.
static llvm::SmallVector<StringRef>
getOthers(const char *variable, StringRef ours, const char *fallback = "") {
  const char *value = std::getenv(variable);
  llvm::SmallVector<StringRef> entries;
  if (StringRef text = value ? value : fallback; !text.empty())
    text.split(entries, ':');
  llvm::erase_if(entries,
                 [&](StringRef entry) { return entry.ends_with(ours); });
  return entries;
}

Result<std::map<std::string, std::string>>
getExecEnvironment(std::string_view folder) {
  std::string ours(folder);
  if (!llvm::sys::fs::exists(ours + "/libcuda.so.1"))
    return makeError(ErrorCode::FileNotFound,
                     "cannot find libcuda.so.1 in '{0}'", ours);
  // It splits its path at the first two, and expands the others.
  llvm::SmallVector<StringRef> special;
  if (llvm::Regex("[:;]|[$][{]?(ORIGIN|LIB|PLATFORM)").match(ours, &special))
    return makeError(
        ErrorCode::InvalidValue,
        "the loader cannot search '{0}', which has '{1}' in its name", ours,
        special.front());

  std::map<std::string, std::string> variables;
  auto prepend = [&](const char *variable, StringRef entry,
                     llvm::SmallVector<StringRef> entries) {
    entries.insert(entries.begin(), entry);
    variables.emplace(variable, llvm::join(entries, ":"));
  };
  prepend("LD_LIBRARY_PATH", ours, getOthers("LD_LIBRARY_PATH", ours));
  // For `-lcuda`.
  prepend("LIBRARY_PATH", ours, getOthers("LIBRARY_PATH", ours));
  std::string programs = ours + "/bin";
  prepend("PATH", programs, getOthers("PATH", programs, _PATH_DEFPATH));
  // The hook of another installation would undo the work of ours.
  if (llvm::sys::fs::exists(ours + "/hook"))
    prepend("LD_AUDIT", ours + std::string(kHookPath),
            getOthers("LD_AUDIT", kHookPath));
  return variables;
}

bool isHooked() {
  auto isLateHook = [](dl_phdr_info *object, size_t, void *) -> int {
    return StringRef(object->dlpi_name).ends_with(kLateHookPath);
  };
  if (dl_iterate_phdr(isLateHook, nullptr))
    return true;
  auto initial = llvm::MemoryBuffer::getFileAsStream("/proc/self/environ");
  return initial && (*initial)->getBuffer().contains(kHookPath);
}

} // namespace ptxjit::runtime
