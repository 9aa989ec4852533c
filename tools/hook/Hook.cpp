//===- Hook.cpp - What the loader calls in each process -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// `ptx-jit exec` names this library in LD_AUDIT; see rtld-audit(7). The loader
// then asks it about each library that it looks for, and shows it each object
// before any code of that runs.
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Support/Hook.h"
#include "Compilers.h"
#include "Copies.h"
#include "Redirect.h"
#include "StandIns.h"

using namespace ptxjit::hook;

static Invocation invocation;
static StaticStorage storage;
/// From the program's own file until the last library that it starts with.
static bool mayRestart = false;

/// The folder of the stand-ins, in which LD_AUDIT names this library.
static string_view findFolder() {
  for (string_view text : invocation.environment) {
    size_t end = text.starts_with("LD_AUDIT=") ? text.find(ptxjit::kHookPath)
                                               : text.npos;
    if (end != text.npos) {
      text = dropFront(takeFront(text, end), text.find('=') + 1);
      return dropFront(text, text.rfind(':') + 1);
    }
  }
  return {};
}

[[gnu::constructor]] static void start(int count, const char **arguments,
                                       const char **environment) {
  size_t variables = 0;
  while (environment[variables])
    ++variables;
  invocation = {{arguments, size_t(count)}, {environment, variables}};
  storage.takeReservation(invocation);
  if (string_view folder = findFolder(); !folder.empty())
    listStandIns(folder);
}

static bool adapt(const link_map &object, const char *path) {
  ElfFile file(path);
  if (!file.matches(object))
    return false;
  if (mayRestart)
    storage.add(file.getThreadLocalBytes(), invocation);
  if (file.getSoname() == "libc.so.6")
    setCLibrary(object);
  redirectCopies(object, file);
  keepPtxInLibrary(object, file);
  return true;
}

static void adaptProgram(const link_map &object) {
  if (invocation.arguments.empty())
    return;
  mayRestart = adapt(object, kThisProgram);
  if (mayRestart)
    keepPtxInProgram(invocation);
  else // The loader was run as a command.
    adapt(object, invocation.arguments.front());
}

// NOLINTBEGIN(readability-identifier-naming): the names are the loader's.
[[gnu::visibility("default")]] unsigned la_version(unsigned version) {
  return std::min<unsigned>(version, LAV_CURRENT);
}

[[gnu::visibility("default")]] char *
la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) {
  return const_cast<char *>(flag == LA_SER_ORIG ? substitute(name) : name);
}

[[gnu::visibility("default")]] unsigned
la_objopen(link_map *object, Lmid_t space, uintptr_t *cookie) {
  if (space != LM_ID_BASE)
    return 0;
  // The program has no name here. The vDSO has one, but no file.
  string_view path = object->l_name;
  if (path.empty())
    adaptProgram(*object);
  else if (!isOurs(path))
    adapt(*object, object->l_name);
  return 0;
}

[[gnu::visibility("default")]] void la_activity(uintptr_t *cookie,
                                                unsigned flag) {
  if (flag == LA_ACT_CONSISTENT)
    mayRestart = false;
}
// NOLINTEND(readability-identifier-naming)
