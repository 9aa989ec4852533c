//===- StandIns.cpp - Finding our libraries by NVIDIA's names -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "StandIns.h"

#include "ElfFile.h"

#include <dirent.h>
#include <fcntl.h>

namespace ptxjit::hook {

LibraryName::LibraryName(string_view path) {
  string_view name = getFileName(path);
  stem = takeFront(name, name.find(".so"));
  string_view rest = dropFront(name, stem.size());
  if (rest == ".so")
    return;
  if (rest.starts_with(".so."))
    for (char digit : takeFront(dropFront(rest, 4), 4)) {
      if (digit < '0' || digit > '9')
        break;
      major = std::max(major, 0) * 10 + (digit - '0');
    }
  if (major < 0)
    stem = {};
}

static string_view ourFolder;
static string_view standIns;

void listStandIns(string_view folder) {
  // A program may change its environment, which holds the name.
  static Path copy;
  copy = {folder, "/"};
  ourFolder = copy.data();
  long file = systemCall(SYS_open, copy.data(), O_RDONLY | O_DIRECTORY);
  if (file < 0)
    return;
  alignas(dirent64) char entries[4096];
  long size = systemCall(SYS_getdents64, file, entries, sizeof(entries));
  systemCall(SYS_close, file);

  static char paths[32 * PATH_MAX];
  size_t used = 0;
  for (long offset = 0; offset < size;) {
    const auto &entry = *reinterpret_cast<dirent64 *>(entries + offset);
    offset += entry.d_reclen;
    string_view name = entry.d_name;
    if (LibraryName(name).major < 0 ||
        used + ourFolder.size() + name.size() >= sizeof(paths))
      continue;
    for (string_view part : {ourFolder, name})
      for (char letter : part)
        paths[used++] = letter;
    ++used;
  }
  standIns = {paths, used};
}

string_view getStandIns() { return standIns; }

const char *findStandIn(const LibraryName &name) {
  const char *best = nullptr;
  for (string_view rest = standIns; !rest.empty();) {
    string_view path = rest.data();
    rest = dropFront(rest, path.size() + 1);
    LibraryName ours(path);
    if (ours.stem == name.stem &&
        (name.major < 0 || name.major == ours.major) &&
        (!best || ours.major > LibraryName(best).major))
      best = path.data();
  }
  return best;
}

const char *substitute(const char *name) {
  LibraryName wanted(name);
  const char *ours = findStandIn(wanted);
  // The link `libcudart.so` of a toolkit stands for that toolkit's release.
  if (ours && wanted.major < 0 && getFileName(name) != name) {
    ElfFile file(name);
    if (LibraryName real(file.getSoname()); real.stem == wanted.stem)
      ours = findStandIn(real);
  }
  return ours ? ours : name;
}

bool isOurs(string_view path) {
  return !ourFolder.empty() && path.starts_with(ourFolder);
}

} // namespace ptxjit::hook
