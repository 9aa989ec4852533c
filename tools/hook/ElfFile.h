//===- ElfFile.h - The symbols of a program or a library ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_TOOLS_HOOK_ELFFILE_H
#define PTXJIT_TOOLS_HOOK_ELFFILE_H

#include "System.h"

#include <link.h>

namespace ptxjit::hook {

struct SymbolTable {
  string_view getName(const Elf64_Sym &symbol) const;
  /// Cheaper than `getName`, for a search of the whole table.
  bool startsWith(const Elf64_Sym &symbol, string_view prefix) const {
    return dropFront(names, symbol.st_name).starts_with(prefix);
  }
  static bool isFunction(const Elf64_Sym &symbol) {
    return ELF64_ST_TYPE(symbol.st_info) == STT_FUNC &&
           symbol.st_shndx != SHN_UNDEF;
  }

  /// Null unless the file defines it.
  const Elf64_Sym *findFunction(string_view name) const;
  bool imports(string_view name) const;

  std::span<const Elf64_Sym> symbols;
  string_view names;
  /// Where the loader puts the symbols, if it does, from the object's base.
  uintptr_t address = 0;
};

/// A mapped file. One that is missing or damaged has no symbols.
class ElfFile {
public:
  explicit ElfFile(const char *path);
  ElfFile(const ElfFile &) = delete;
  ~ElfFile();

  /// Whether this is the file that `object` was loaded from.
  bool matches(const link_map &object) const;

  /// What the loader reads.
  SymbolTable getDynamicSymbols() const { return getSymbols(SHT_DYNSYM); }
  /// What a debugger reads, and `strip` removes.
  SymbolTable getAllSymbols() const { return getSymbols(SHT_SYMTAB); }
  string_view getSoname() const;
  /// Whether it is linked to that library itself.
  bool needs(string_view soname) const;
  bool hasSection(string_view name) const { return findSection(name); }
  std::span<const Elf64_Rela> getRelocations(string_view section) const;
  /// Whether the loader makes the page of `address` read-only in the end.
  bool isSealedAfterRelocation(uintptr_t address) const;
  /// At most what its thread-local variables take in each thread.
  size_t getThreadLocalBytes() const;
  /// The loaded segment that holds `address`, or null.
  const Elf64_Phdr *findSegment(uintptr_t address) const;

private:
  template <typename T>
  std::span<const T> getArray(uint64_t offset, uint64_t size) const;
  const Elf64_Shdr *findSection(uint32_t type) const;
  const Elf64_Shdr *findSection(string_view name) const;
  /// The first string of the dynamic section with that tag that `accept` takes.
  template <typename Predicate>
  string_view findDynamicString(int64_t tag, Predicate accept) const;
  string_view getStrings(uint32_t section) const;
  SymbolTable getSymbols(uint32_t type) const;

  string_view bytes;
  std::span<const Elf64_Phdr> segments;
  std::span<const Elf64_Shdr> sections;
  string_view sectionNames;
};

/// Changes this process's copy of the code or the symbols of an object.
class SegmentWriter {
public:
  SegmentWriter(const link_map &object, const ElfFile &file)
      : object(object), file(file) {}
  SegmentWriter(const SegmentWriter &) = delete;
  ~SegmentWriter() { open(nullptr); }

  /// `address` is from the object's base. Does nothing if the system refuses.
  template <typename T>
  void write(uintptr_t address, const T &value) {
    if (open(file.findSegment(address)))
      __builtin_memcpy(reinterpret_cast<void *>(object.l_addr + address),
                       &value, sizeof(value));
  }

private:
  /// Makes `segment` the one that is writable.
  bool open(const Elf64_Phdr *segment);
  bool protect(const Elf64_Phdr &segment, uint32_t flags) const;

  const link_map &object;
  const ElfFile &file;
  const Elf64_Phdr *writable = nullptr;
};

} // namespace ptxjit::hook

#endif // PTXJIT_TOOLS_HOOK_ELFFILE_H
