//===- Copies.cpp - NVIDIA's libraries inside other files -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Copies.h"

#include "Redirect.h"
#include "StandIns.h"
#include "ptxjit/Support/Hook.h"

namespace ptxjit::hook {

void redirectCopies(const link_map &object, const ElfFile &file) {
  SymbolTable dynamic = file.getDynamicSymbols();
  // To open ours in place of a renamed library would fail the loader's check of
  // symbol versions.
  LibraryName name(file.getSoname());
  if (string_view stem = removeBundleHash(name.stem); !stem.empty())
    name.stem = stem;
  if (const char *path = findStandIn(name)) {
    // One of ours may have come by another path, and would jump to itself.
    if (!file.needs("libptxjit.so"))
      redirect(object, file, dynamic, path);
    return;
  }

  // Each of the libraries has to open the driver. This spares most large files
  // the search.
  SymbolTable all = file.getAllSymbols();
  if (all.symbols.empty() || !dynamic.imports("dlopen"))
    return;
  auto defines = [&](string_view name) { return all.findFunction(name); };
  auto redirectTo = [&](string_view soname) {
    if (const char *path = findStandIn(LibraryName(soname)))
      redirect(object, file, all, path);
  };
  if (std::ranges::any_of(all.symbols, [&](const Elf64_Sym &symbol) {
        return all.startsWith(symbol, kStaticRuntimePrefix);
      }))
    redirectTo(identifyStaticRuntime(defines));
  // A program's own wrappers with these names come with no kernels.
  if (file.hasSection(".nv_fatbin"))
    for (const StaticLibrary &library : kStaticLibraries)
      if (defines(library.function))
        redirectTo(library.name);
}

} // namespace ptxjit::hook
