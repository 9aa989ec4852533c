//===- KernelCache.cpp - Compiled kernels on disk -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An entry is one file, named by a hash of all that decides the code, and put
// in place by renaming. It holds that hash, the layout, the object file and a
// checksum. The outcome of timing a kernel's plans is an entry too, and so is
// that of checking a large module.
//
// Entries get executed, so one is used only if nobody else can have written it.
// The folder is opened, checked and then reached through its descriptor. So it
// does not matter who can rename its parents, or redirect a link to it.
//
//===----------------------------------------------------------------------===//

#include "ptxjit/JIT/KernelCache.h"
#include "ptxjit/Frontend/Fingerprint.h"
#include "ptxjit/Target/TargetInfo.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/HashBuilder.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

#include <atomic>
#include <fcntl.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace llvm;
using namespace ptxjit;

/// The linker's hash of the binary that holds this code; empty if it has none.
static std::string findBuildId() {
  auto search = [](dl_phdr_info *binary, size_t, void *result) {
    ArrayRef segments(binary->dlpi_phdr, binary->dlpi_phnum);
    uintptr_t here =
        reinterpret_cast<uintptr_t>(&findBuildId) - binary->dlpi_addr;
    if (none_of(segments,
                [&](auto &s) { return here - s.p_vaddr < s.p_memsz; }))
      return 0;
    for (const auto &segment : segments) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives a number.
      StringRef notes(
          reinterpret_cast<const char *>(binary->dlpi_addr + segment.p_vaddr),
          segment.p_type == PT_NOTE ? segment.p_memsz : 0);
      for (ElfW(Nhdr) note; notes.size() >= sizeof(note);) {
        std::memcpy(&note, notes.data(), sizeof(note));
        notes = notes.substr(sizeof(note) + alignTo(note.n_namesz, 4));
        if (note.n_type == NT_GNU_BUILD_ID)
          *static_cast<std::string *>(result) = notes.take_front(note.n_descsz);
        notes = notes.substr(alignTo(note.n_descsz, 4));
      }
    }
    return 1;
  };
  std::string id;
  dl_iterate_phdr(search, &id);
  return id;
}

static const std::string &getBuildId() {
  static const std::string &id = *new std::string(findBuildId());
  return id;
}

static std::pair<uint64_t, uint64_t> hashText(StringRef text) {
  XXH128_hash_t hash = xxh3_128bits(arrayRefFromStringRef(text));
  return {hash.low64, hash.high64};
}

using Hash = HashBuilder<BLAKE3, endianness::little>;

static std::string toKey(Hash &hash) {
  return toHex(hash.final(), /*LowerCase=*/true).substr(0, 40);
}

std::optional<std::string>
ptxjit::computeKernelKey(const CompileRequest &request) {
  // `isCacheable` also allows the first tier, which statistics must not change.
  if (getBuildId().empty() || !request.options.isCacheable() ||
      request.options.statistics)
    return std::nullopt;
  Hash hash;
  hash.add(getBuildId(), describeHost(), request.options.getCodeChoices());
  hash.addRange(fingerprintKernel(request.module, request.kernel));
  // Probes number the places of the whole module.
  if (request.options.hasProbes())
    hash.add(hashText(request.module.source));
  hash.addRange(request.block);
  hash.addRange(request.multiples);
  hash.addRange(request.values);
  hash.add(request.constants.size(), request.textures.size());
  for (const KnownConstant &known : request.constants)
    hash.add(known.offset, known.value);
  for (const KnownTexture &known : request.textures)
    hash.add(known.isReference, known.offset, ArrayRef(known.format));
  hash.add(request.plan.width, request.plan.parts, request.wantsAlternatives);
  return toKey(hash);
}

static void appendChecksum(std::string &bytes) {
  raw_string_ostream os(bytes);
  support::endian::write(os, xxh3_64bits(bytes), endianness::little);
}

/// What comes before the checksum, if that is right.
static std::optional<StringRef> getPayload(StringRef bytes) {
  if (bytes.size() < sizeof(uint64_t))
    return std::nullopt;
  StringRef payload = bytes.drop_back(sizeof(uint64_t));
  if (support::endian::read64le(payload.end()) != xxh3_64bits(payload))
    return std::nullopt;
  return payload;
}

std::string ptxjit::serializeKernel(const KernelObject &object) {
  std::string bytes;
  raw_string_ostream os(bytes);
  support::endian::Writer writer(os, endianness::little);
  const abi::KernelLayout &layout = object.layout;
  writer.write<uint64_t>({layout.gangWidth, layout.localBytes,
                          layout.frameBytes, layout.resumePoints.size()});
  for (abi::ResumePoint point : layout.resumePoints)
    writer.write<uint32_t>({uint32_t(point.wait), point.line});
  const Choices &choices = object.choices;
  writer.write<uint32_t>({choices.plan.width, choices.plan.parts,
                          choices.isDivisible,
                          uint32_t(choices.otherWidths.size())});
  writer.write<uint32_t>(choices.otherWidths);
  writer.write<uint32_t>(object.functionLines.size());
  writer.write<uint32_t>(object.functionLines);
  for (const std::string *file : {&object.regions, &object.routines}) {
    writer.write<uint64_t>(file->size());
    os << *file;
  }
  os << object.symbol << '\0' << object.bytes;
  appendChecksum(bytes);
  return bytes;
}

std::optional<KernelObject> ptxjit::deserializeKernel(StringRef bytes) {
  std::optional<StringRef> payload = getPayload(bytes);
  if (!payload)
    return std::nullopt;

  DataExtractor data(*payload, /*IsLittleEndian=*/true, /*AddressSize=*/0);
  DataExtractor::Cursor at(0);
  KernelObject object;
  object.layout.gangWidth = data.getU64(at);
  object.layout.localBytes = data.getU64(at);
  object.layout.frameBytes = data.getU64(at);
  for (uint64_t count = data.getU64(at); at && count; --count)
    object.layout.resumePoints.push_back(
        {abi::Wait(data.getU32(at)), data.getU32(at)});
  object.choices.plan = {data.getU32(at), data.getU32(at)};
  object.choices.isDivisible = data.getU32(at);
  for (uint32_t count = data.getU32(at); at && count; --count)
    object.choices.otherWidths.push_back(data.getU32(at));
  for (uint32_t count = data.getU32(at); at && count; --count)
    object.functionLines.push_back(data.getU32(at));
  for (std::string *file : {&object.regions, &object.routines})
    *file = data.getBytes(at, data.getU64(at));
  object.symbol = data.getCStrRef(at);
  object.bytes = payload->substr(at.tell());
  if (errorToBool(at.takeError()))
    return std::nullopt;
  return object;
}

/// Why others may have written to the open `file`, or null if they cannot.
static const char *findExposure(int file) {
  struct stat status = {};
  if (fstat(file, &status) != 0 || status.st_uid != geteuid())
    return "another user owns it";
  return status.st_mode & (S_IWGRP | S_IWOTH) ? "others can write to it"
                                              : nullptr;
}

static SmallString<128> getFolder(const CacheOptions &cache) {
  SmallString<128> path(cache.directory);
  if (path.empty() && sys::path::cache_directory(path))
    sys::path::append(path, "ptx-jit");
  return path;
}

/// Gives a descriptor, or -1 if there is no folder that is safe to use.
static int openFolder(const CacheOptions &cache) {
  SmallString<128> path = getFolder(cache);
  std::ignore = sys::fs::create_directories(path, /*IgnoreExisting=*/true,
                                            sys::fs::owner_all);
  int folder = open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC);
  const char *exposure = folder < 0 ? nullptr : findExposure(folder);
  if (!exposure)
    return folder;
  close(folder);
  static std::atomic<bool> reported = false;
  if (!reported.exchange(true))
    errs() << "ptx-jit: warning: the kernel cache in '" << path
           << "' is off, since " << exposure
           << "; set PTXJIT_CACHE_DIR to a folder that only you can write to\n";
  return -1;
}

namespace {

/// The place of one entry, which need not exist.
class Entry {
public:
  /// Without a `key` or a usable folder, it is empty and keeps nothing.
  Entry(const std::optional<std::string> &key, const CacheOptions &cache)
      : key(key.value_or("")), maxBytes(cache.maxBytes),
        folder(cache.disabled || !key ? -1 : openFolder(cache)) {}
  ~Entry() {
    if (isUsable())
      close(folder);
  }
  Entry(const Entry &) = delete;
  Entry &operator=(const Entry &) = delete;

  bool isUsable() const { return folder >= 0; }
  std::string load() const;
  void store(StringRef bytes) const;

private:
  /// `pruneCache` touches only files with this prefix.
  std::string getPath() const {
    return "/proc/self/fd/" + itostr(folder) + "/llvmcache-" + key;
  }

  std::string key;
  uint64_t maxBytes;
  int folder;
};

} // namespace

std::string Entry::load() const {
  if (!isUsable())
    return "";
  std::string path = getPath();
  int file = open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (file < 0)
    return "";
  scope_exit closer([&] { close(file); });
  if (findExposure(file))
    return "";
  auto buffer = MemoryBuffer::getOpenFile(file, path, /*FileSize=*/-1,
                                          /*RequiresNullTerminator=*/false,
                                          /*IsVolatile=*/true);
  // Whoever once could write to the folder may have renamed an entry.
  StringRef bytes = buffer ? (*buffer)->getBuffer() : "";
  return bytes.consume_front(key) ? bytes.str() : "";
}

void Entry::store(StringRef bytes) const {
  if (!isUsable())
    return;
  std::string path = getPath();
  // `sys::fs::TempFile` would install signal handlers in our user's process.
  int file = 0;
  SmallString<128> temporary;
  if (sys::fs::createUniqueFile(path + "-%%%%%%%%", file, temporary,
                                sys::fs::OF_None,
                                sys::fs::owner_read | sys::fs::owner_write))
    return;
  raw_fd_ostream os(file, /*shouldClose=*/true);
  os << key << bytes;
  os.close();
  if (os.has_error() || sys::fs::rename(temporary, path))
    std::ignore = sys::fs::remove(temporary);
  os.clear_error();

  CachePruningPolicy policy;
  // Pruning reads the whole folder, so a large cache may overshoot briefly.
  constexpr uint64_t kBytesPerSecond = 16 << 20;
  policy.Interval = std::chrono::seconds(maxBytes / kBytesPerSecond);
  policy.Expiration = {};
  policy.MaxSizePercentageOfAvailableSpace = 0;
  policy.MaxSizeBytes = maxBytes;
  pruneCache(sys::path::parent_path(path), policy);
}

std::optional<KernelObject>
ptxjit::loadCachedKernel(const CompileRequest &request,
                         const CacheOptions &cache) {
  if (cache.disabled)
    return std::nullopt;
  return deserializeKernel(Entry(computeKernelKey(request), cache).load());
}

void ptxjit::storeCachedKernel(const CompileRequest &request,
                               const KernelObject &object,
                               const CacheOptions &cache) {
  if (cache.disabled)
    return;
  if (Entry entry(computeKernelKey(request), cache); entry.isUsable())
    entry.store(serializeKernel(object));
}

static std::optional<std::string> computePlansKey(const CompileRequest &request,
                                                  unsigned workers) {
  std::optional<std::string> key = computeKernelKey(request);
  return key ? *key + "-plans" + utostr(workers) : key;
}

void ptxjit::storeTimedPlans(const CompileRequest &request, unsigned workers,
                             ArrayRef<Plan> plans, const CacheOptions &cache) {
  std::string bytes;
  raw_string_ostream os(bytes);
  for (const Plan &plan : plans)
    support::endian::Writer(os, endianness::little)
        .write<uint32_t>({plan.width, plan.parts});
  appendChecksum(bytes);
  Entry(computePlansKey(request, workers), cache).store(bytes);
}

std::vector<Plan> ptxjit::loadTimedPlans(const CompileRequest &request,
                                         unsigned workers,
                                         const CacheOptions &cache) {
  std::string bytes = Entry(computePlansKey(request, workers), cache).load();
  DataExtractor data(getPayload(bytes).value_or(""), /*IsLittleEndian=*/true,
                     /*AddressSize=*/0);
  std::vector<Plan> plans;
  for (uint64_t at = 0; data.isValidOffsetForDataOfSize(at, sizeof(Plan));)
    plans.push_back({data.getU32(&at), data.getU32(&at)});
  return plans;
}

bool ptxjit::isCacheEmpty(const CacheOptions &cache) {
  std::error_code error;
  return cache.disabled ||
         sys::fs::directory_iterator(getFolder(cache), error) ==
             sys::fs::directory_iterator();
}

static std::optional<std::string> computeTextKey(StringRef text,
                                                 const CacheOptions &cache) {
  if (cache.disabled || getBuildId().empty())
    return std::nullopt;
  Hash hash;
  hash.add(getBuildId(), hashText(text));
  return toKey(hash) + "-text";
}

static constexpr StringLiteral kValid = "valid";

void ptxjit::storeValidText(StringRef text, const CacheOptions &cache) {
  Entry(computeTextKey(text, cache), cache).store(kValid);
}

bool ptxjit::isValidText(StringRef text, const CacheOptions &cache) {
  return Entry(computeTextKey(text, cache), cache).load() == kValid;
}
