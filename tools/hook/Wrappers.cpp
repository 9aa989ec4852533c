//===- Wrappers.cpp - Putting a function in front of an exported one ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Wrappers.h"

#include <sys/mman.h>
#include <sys/user.h>

namespace ptxjit::hook {

namespace {
struct Wrapped {
  void *original;
  void *wrapper;
  const Wrapped *next;
};
} // namespace

/// Never destroyed. The loader's lock guards the list.
static const Wrapped *newest;

void wrapExports(const link_map &object, const ElfFile &file, Wrap wrap) {
  SymbolTable exports = file.getDynamicSymbols();
  SegmentWriter writer(object, file);
  for (uintptr_t address = exports.address;
       Elf64_Sym symbol : exports.symbols) {
    auto *original = reinterpret_cast<void *>(object.l_addr + symbol.st_value);
    void *wrapper = SymbolTable::isFunction(symbol)
                        ? wrap(exports.getName(symbol), original)
                        : original;
    if (wrapper != original) {
      symbol.st_value = reinterpret_cast<uintptr_t>(wrapper) - object.l_addr;
      writer.write(address, symbol);
      for (Wrapped &entry : allocateArray<Wrapped>(1)) {
        entry = {original, wrapper, newest};
        newest = &entry;
      }
    }
    address += sizeof(symbol);
  }
}

/// `offset` is that of an entry in the global offset table.
static void rebind(const link_map &object, const ElfFile &file,
                   uintptr_t offset) {
  uintptr_t address = object.l_addr + offset;
  void *&entry = *reinterpret_cast<void **>(address);
  const Wrapped *wrapped = newest;
  while (wrapped && wrapped->original != entry)
    wrapped = wrapped->next;
  if (!wrapped)
    return;
  auto protect = [&](int access) {
    return systemCall(SYS_mprotect, address - address % PAGE_SIZE, PAGE_SIZE,
                      access) == 0;
  };
  if (!protect(PROT_READ | PROT_WRITE))
    return;
  entry = wrapped->wrapper;
  if (file.isSealedAfterRelocation(offset))
    protect(PROT_READ);
}

void rebindImports(const link_map &object, const ElfFile &file) {
  for (string_view section : {".rela.dyn", ".rela.plt"})
    for (const Elf64_Rela &relocation : file.getRelocations(section))
      if (uint32_t type = ELF64_R_TYPE(relocation.r_info);
          type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT)
        rebind(object, file, relocation.r_offset);
}

} // namespace ptxjit::hook
