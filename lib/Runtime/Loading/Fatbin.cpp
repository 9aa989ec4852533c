//===- Fatbin.cpp - nvcc's bundles of device code -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Only the wrapper is in a public header. The other layouts are those of the
// files that nvcc and clang write.
//
//===----------------------------------------------------------------------===//

#include "Fatbin.h"
#include "Runtime/Support/MakeError.h"

#include "llvm/Support/Compression.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/Error.h"

#include <cstring>

namespace ptxjit::runtime {

using llvm::StringRef;
using llvm::support::ulittle16_t;
using llvm::support::ulittle32_t;
using llvm::support::ulittle64_t;

namespace {

struct Wrapper {
  uint32_t magic;
  /// 2 for a program built with `-rdc`.
  uint32_t version;
  const char *fatbin;
  /// In version 2, the fatbin of each unit, and then null.
  const char *const *units;
};

struct FatbinHeader {
  ulittle32_t magic;
  ulittle16_t version;
  ulittle16_t headerBytes;
  ulittle64_t entryBytes;
};

struct EntryHeader {
  enum Flags : uint32_t { LZ4 = 0x2000, Zstd = 0x8000, Specific = 0x300000 };

  ulittle16_t kind;
  ulittle16_t version;
  ulittle32_t headerBytes;
  ulittle64_t paddedBytes;
  ulittle32_t packedBytes;
  ulittle32_t optionsOffset;
  ulittle32_t codeVersion;
  ulittle32_t target;
  ulittle32_t nameOffset;
  ulittle32_t nameBytes;
  ulittle64_t flags;
  ulittle64_t reserved;
  ulittle64_t unpackedBytes;
};

} // namespace

static constexpr llvm::StringLiteral kWrapperMagic = "\xb1\x43\x62\x46";
static constexpr llvm::StringLiteral kFatbinMagic = "\x50\xed\x55\xba";
/// No larger module is parsed.
static constexpr uint64_t kMaxUnpackedBytes = INT32_MAX;

static Error damaged(const char *how) {
  return makeError(ErrorCode::InvalidImage, "the fatbin is damaged: {0}", how);
}

/// Each sequence of an LZ4 block has literals, and all but the last then have a
/// copy of earlier output.
static bool unpackLZ4(StringRef input, size_t bytes, std::string &output) {
  auto takeByte = [&]() -> size_t {
    uint8_t byte = input.empty() ? 0 : input.front();
    input = input.substr(1);
    return byte;
  };
  auto takeLength = [&](size_t length) {
    if (length == 15)
      for (size_t more = 255; more == 255; length += more)
        more = takeByte();
    return length;
  };
  while (!input.empty()) {
    size_t token = takeByte();
    size_t literals = takeLength(token >> 4);
    if (literals > input.size() || literals > bytes - output.size())
      return false;
    output += input.take_front(literals);
    input = input.drop_front(literals);
    if (output.size() == bytes)
      break;
    size_t distance = takeByte();
    distance |= takeByte() << 8;
    size_t length = takeLength(token & 15) + 4;
    if (distance == 0 || distance > output.size() ||
        length > bytes - output.size())
      return false;
    while (length--)
      output.push_back(output[output.size() - distance]);
  }
  return output.size() == bytes;
}

Result<std::string> FatbinEntry::unpack() const {
  if (compression == Compression::None)
    return payload.str();
  if (unpackedBytes > kMaxUnpackedBytes)
    return damaged("an entry would unpack to 2 GiB or more");
  std::string output;
  if (compression == Compression::LZ4) {
    if (!unpackLZ4(payload, unpackedBytes, output))
      return damaged("its LZ4 data is invalid");
    return output;
  }
  // Left unwritten, so that a false size costs no memory.
  size_t bytes = unpackedBytes;
  auto buffer = std::make_unique_for_overwrite<uint8_t[]>(bytes);
  if (llvm::errorToBool(llvm::compression::zstd::decompress(
          {payload.bytes_begin(), payload.size()}, buffer.get(), bytes)))
    return damaged("its zstd data is invalid");
  return std::string(buffer.get(), buffer.get() + bytes);
}

bool isFatbin(StringRef bytes) { return bytes.starts_with(kFatbinMagic); }

StringRef measureFatbin(const char *start) {
  const auto *header = reinterpret_cast<const FatbinHeader *>(start);
  return {start, header->headerBytes + header->entryBytes};
}

std::optional<std::string> unwrapFatbins(const char *start) {
  if (StringRef(start, strnlen(start, kWrapperMagic.size())) != kWrapperMagic)
    return std::nullopt;
  Wrapper wrapper;
  std::memcpy(&wrapper, start, sizeof(wrapper));
  if (wrapper.version < 2 || !wrapper.units)
    return wrapper.fatbin ? measureFatbin(wrapper.fatbin).str() : "";
  std::string fatbins;
  for (const char *const *unit = wrapper.units; *unit; ++unit)
    fatbins += measureFatbin(*unit);
  return fatbins;
}

/// Takes a header of at least a `Header`, and the payload that follows it.
template <typename Header, typename Field>
static const Header *takeRecord(StringRef &bytes, Field Header::*payloadBytes,
                                StringRef &payload) {
  const auto *header = reinterpret_cast<const Header *>(bytes.data());
  if (bytes.size() < sizeof(Header) || header->headerBytes < sizeof(Header) ||
      header->headerBytes > bytes.size() ||
      header->*payloadBytes > bytes.size() - header->headerBytes)
    return nullptr;
  payload = bytes.substr(header->headerBytes, header->*payloadBytes);
  bytes = bytes.drop_front(payload.end() - bytes.begin());
  return header;
}

Result<std::vector<FatbinEntry>> takeFatbin(StringRef &bytes) {
  StringRef rest;
  if (!isFatbin(bytes) || !takeRecord(bytes, &FatbinHeader::entryBytes, rest))
    return damaged("its header is invalid, or it is cut short");
  bytes = bytes.ltrim('\0');

  std::vector<FatbinEntry> entries;
  while (!rest.empty()) {
    StringRef payload;
    const EntryHeader *header =
        takeRecord(rest, &EntryHeader::paddedBytes, payload);
    if (!header)
      return damaged("an entry does not fit in it");
    using enum FatbinEntry::Compression;
    uint64_t flags = header->flags;
    auto compression = flags & EntryHeader::Zstd  ? Zstd
                       : flags & EntryHeader::LZ4 ? LZ4
                                                  : None;
    if (compression != None)
      payload = payload.take_front(header->packedBytes);
    entries.push_back({static_cast<FatbinEntry::Kind>(header->kind.value()),
                       header->target, (flags & EntryHeader::Specific) != 0,
                       compression, payload, header->unpackedBytes});
  }
  return entries;
}

} // namespace ptxjit::runtime
