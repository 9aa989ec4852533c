//===- ElfFile.cpp - The symbols of a program or a library ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ElfFile.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/user.h>

namespace ptxjit::hook {

static string_view getString(string_view strings, size_t offset) {
  strings = dropFront(strings, offset);
  return takeFront(strings, strings.find('\0'));
}

string_view SymbolTable::getName(const Elf64_Sym &symbol) const {
  return getString(names, symbol.st_name);
}

const Elf64_Sym *SymbolTable::findFunction(string_view name) const {
  for (const Elf64_Sym &symbol : symbols)
    if (isFunction(symbol) && startsWith(symbol, name) &&
        getName(symbol) == name)
      return &symbol;
  return nullptr;
}

bool SymbolTable::imports(string_view name) const {
  return std::ranges::any_of(symbols, [&](const Elf64_Sym &symbol) {
    return symbol.st_shndx == SHN_UNDEF && getName(symbol) == name;
  });
}

template <typename T>
std::span<const T> ElfFile::getArray(uint64_t offset, uint64_t size) const {
  if (offset > bytes.size() || size > bytes.size() - offset ||
      offset % alignof(T))
    return {};
  return {reinterpret_cast<const T *>(bytes.data() + offset), size / sizeof(T)};
}

ElfFile::ElfFile(const char *path) {
  long file = systemCall(SYS_open, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0)
    return;
  long size = systemCall(SYS_lseek, file, 0, SEEK_END);
  long start = systemCall(SYS_mmap, 0, size, PROT_READ, MAP_PRIVATE, file, 0);
  systemCall(SYS_close, file);
  if (start < 0)
    return;
  bytes = {reinterpret_cast<const char *>(start), size_t(size)};
  if (size_t(size) < sizeof(Elf64_Ehdr) || !bytes.starts_with(ELFMAG) ||
      bytes[EI_CLASS] != ELFCLASS64)
    return;
  const auto &header = *reinterpret_cast<const Elf64_Ehdr *>(start);
  segments =
      getArray<Elf64_Phdr>(header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
  sections =
      getArray<Elf64_Shdr>(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
  sectionNames = getStrings(header.e_shstrndx);
}

ElfFile::~ElfFile() {
  if (!bytes.empty())
    systemCall(SYS_munmap, bytes.data(), bytes.size());
}

bool ElfFile::matches(const link_map &object) const {
  return std::ranges::any_of(segments, [&](const Elf64_Phdr &segment) {
    return segment.p_type == PT_DYNAMIC &&
           object.l_addr + segment.p_vaddr ==
               reinterpret_cast<uintptr_t>(object.l_ld);
  });
}

const Elf64_Shdr *ElfFile::findSection(uint32_t type) const {
  auto found = std::ranges::find(sections, type, &Elf64_Shdr::sh_type);
  return found == sections.end() ? nullptr : &*found;
}

const Elf64_Shdr *ElfFile::findSection(string_view name) const {
  for (const Elf64_Shdr &section : sections)
    if (getString(sectionNames, section.sh_name) == name)
      return &section;
  return nullptr;
}

string_view ElfFile::getStrings(uint32_t section) const {
  if (section >= sections.size())
    return {};
  auto text =
      getArray<char>(sections[section].sh_offset, sections[section].sh_size);
  return {text.data(), text.size()};
}

SymbolTable ElfFile::getSymbols(uint32_t type) const {
  const Elf64_Shdr *table = findSection(type);
  if (!table)
    return {};
  return {getArray<Elf64_Sym>(table->sh_offset, table->sh_size),
          getStrings(table->sh_link), table->sh_addr};
}

template <typename Predicate>
string_view ElfFile::findDynamicString(int64_t tag, Predicate accept) const {
  if (const Elf64_Shdr *table = findSection(SHT_DYNAMIC))
    for (const Elf64_Dyn &entry :
         getArray<Elf64_Dyn>(table->sh_offset, table->sh_size))
      if (entry.d_tag == tag)
        if (string_view text =
                getString(getStrings(table->sh_link), entry.d_un.d_val);
            accept(text))
          return text;
  return {};
}

string_view ElfFile::getSoname() const {
  return findDynamicString(DT_SONAME, [](string_view) { return true; });
}

bool ElfFile::needs(string_view soname) const {
  return !findDynamicString(DT_NEEDED, [&](string_view name) {
            return name == soname;
          }).empty();
}

std::span<const Elf64_Rela> ElfFile::getRelocations(string_view section) const {
  const Elf64_Shdr *table = findSection(section);
  if (!table)
    return {};
  return getArray<Elf64_Rela>(table->sh_offset, table->sh_size);
}

bool ElfFile::isSealedAfterRelocation(uintptr_t address) const {
  auto found = std::ranges::find(segments, PT_GNU_RELRO, &Elf64_Phdr::p_type);
  return found != segments.end() && address >= found->p_vaddr &&
         address / PAGE_SIZE < (found->p_vaddr + found->p_memsz) / PAGE_SIZE;
}

size_t ElfFile::getThreadLocalBytes() const {
  auto found = std::ranges::find(segments, PT_TLS, &Elf64_Phdr::p_type);
  return found == segments.end() ? 0 : found->p_memsz + found->p_align;
}

const Elf64_Phdr *ElfFile::findSegment(uintptr_t address) const {
  for (const Elf64_Phdr &segment : segments)
    if (segment.p_type == PT_LOAD &&
        address - segment.p_vaddr < segment.p_memsz)
      return &segment;
  return nullptr;
}

bool SegmentWriter::protect(const Elf64_Phdr &segment, uint32_t flags) const {
  uintptr_t start = object.l_addr + segment.p_vaddr;
  return systemCall(SYS_mprotect, start - start % PAGE_SIZE,
                    segment.p_memsz + start % PAGE_SIZE,
                    PROT_READ | (flags & PF_W ? PROT_WRITE : 0) |
                        (flags & PF_X ? PROT_EXEC : 0)) == 0;
}

bool SegmentWriter::open(const Elf64_Phdr *segment) {
  if (segment != writable) {
    if (writable)
      protect(*writable, writable->p_flags);
    // It stays executable, since a system that forbids changed code would not
    // let it become so again.
    writable = segment && protect(*segment, segment->p_flags | PF_W) ? segment
                                                                     : nullptr;
  }
  return writable;
}

} // namespace ptxjit::hook
