//===- Mapping.cpp - Pages between guards ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Mapping.h"

#include "llvm/Support/Alignment.h"

#include <atomic>
#include <sys/mman.h>
#include <tuple>
#include <unistd.h>

namespace ptxjit::runtime {

static constexpr size_t kGuardBytes = size_t{256} << 10;
static constexpr size_t kHugePageBytes = size_t{2} << 20;
static constexpr size_t kMaxBytes = size_t{1} << 46;

/// Linux allows a process about 65,000 mapped areas, and guards make each
/// mapping two. Past this count we do without guards, so that neighbours merge.
static constexpr size_t kMaxGuardedMappings = 16384;
static std::atomic<size_t> liveMappings = 0;

static Error outOfMemory(size_t bytes) {
  return {ErrorCode::OutOfMemory,
          "out of memory: cannot map " + std::to_string(bytes) + " bytes"};
}

Result<Mapping> Mapping::create(size_t bytes, size_t alignment) {
  if (bytes > kMaxBytes)
    return outOfMemory(bytes);
  bool huge = bytes >= kHugePageBytes;
  // A last huge page that is mostly empty is worth it only in a large mapping.
  size_t usable = llvm::alignTo(bytes, kHugePageBytes);
  if (usable - bytes > bytes / 8)
    usable = llvm::alignTo(bytes, getpagesize());
  alignment =
      std::max<size_t>(alignment, huge ? kHugePageBytes : getpagesize());

  constexpr int kReadWrite = PROT_READ | PROT_WRITE;
  bool guarded = liveMappings < kMaxGuardedMappings;
  size_t guardBytes = guarded ? kGuardBytes : 0;
  size_t reserved = usable + alignment + 2 * guardBytes;
  void *address = mmap(nullptr, reserved, guarded ? PROT_NONE : kReadWrite,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (address == MAP_FAILED)
    return outOfMemory(bytes);
  ++liveMappings;

  Mapping mapping;
  mapping.reservation = {address, Unmap{reserved}};
  mapping.start = static_cast<char *>(address) + guardBytes;
  mapping.start +=
      llvm::offsetToAlignedAddr(mapping.start, llvm::Align(alignment));
  mapping.bytes = usable;
  if (guarded && mprotect(mapping.start, usable, kReadWrite) != 0)
    return outOfMemory(bytes);
  // Only advice: without huge pages the memory is just slower.
  if (huge)
    madvise(mapping.start, usable, MADV_HUGEPAGE);
  return mapping;
}

Result<Mapping> Mapping::createSparse(size_t bytes, size_t alignment) {
  Result<Mapping> mapping = create(bytes, alignment);
  if (mapping)
    madvise(mapping->start, mapping->bytes, MADV_NOHUGEPAGE);
  return mapping;
}

/// Spares a system call in the programs that share nothing.
static std::atomic<bool> anyIsShared = false;

void zeroPages(char *start, size_t bytes) {
  // The first works on shared pages only, and the second on private ones.
  if (!anyIsShared || madvise(start, bytes, MADV_REMOVE) != 0)
    madvise(start, bytes, MADV_DONTNEED);
}

void revokePages(char *start, size_t bytes) {
  std::ignore = mmap(start, bytes, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}

void Mapping::revoke() {
  revokePages(start, bytes);
  file = nullptr;
}

Error Mapping::share() {
  Result<SharedFile> created = SharedFile::create(bytes);
  if (!created)
    return created.takeError();
  anyIsShared = true;
  if (Error error = created->takeOver(start, bytes))
    return error;
  file = std::make_unique<SharedFile>(std::move(*created));
  return Error::success();
}

void Mapping::Unmap::operator()(void *address) const {
  munmap(address, bytes);
  --liveMappings;
}

} // namespace ptxjit::runtime
