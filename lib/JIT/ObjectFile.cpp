//===- ObjectFile.cpp - Modules compiled ahead of time --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Numbers are little-endian, and a string is a 64-bit length and its bytes.
// Version 1 is:
//
//     magic, 32-bit version, 64-bit size of the file, that size inverted
//     strings: the name, the PTX, and then each kernel's key and cache entry
//     64-bit XXH3 of all the above
//
// Files outlive releases, so every version must stay readable.
//
//===----------------------------------------------------------------------===//

#include "ptxjit/JIT/ObjectFile.h"
#include "ptxjit/JIT/KernelCache.h"

#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/xxhash.h"

#include <cstring>
#include <set>

using namespace llvm;
using namespace ptxjit;
using support::endian::read64le;

static constexpr StringLiteral kMagic = "\177PTXJIT\n";
static constexpr uint32_t kVersion = 1;
static constexpr size_t kSizeOffset = kMagic.size() + sizeof(kVersion);
static constexpr size_t kHeaderBytes = kSizeOffset + (2 * sizeof(uint64_t));
static constexpr size_t kChecksumBytes = sizeof(uint64_t);

bool ObjectFile::isObjectFile(StringRef bytes) {
  return bytes.starts_with(kMagic);
}

/// The size that a header gives, unless it is damaged.
static std::optional<uint64_t> readSize(const char *header) {
  uint64_t size = read64le(header + kSizeOffset);
  if (~size != read64le(header + kSizeOffset + sizeof(size)) ||
      size < kHeaderBytes + kChecksumBytes)
    return std::nullopt;
  return size;
}

StringRef ObjectFile::measure(const char *image) {
  if (!isObjectFile({image, strnlen(image, kMagic.size())}))
    return image;
  return {image, readSize(image).value_or(kHeaderBytes)};
}

Expected<std::string> ObjectFile::write(const ParsedModule &module,
                                        BlockShape block,
                                        const CompileOptions &options) {
  std::vector<std::string> strings = {module.info.name, module.source.str()};
  // The code is the same with reports, but they would leave it without a key.
  CompileOptions quiet = options.withoutReports();
  for (const KernelInfo &kernel : module.info.kernels) {
    std::set<BlockShape> shapes = {
        kernel.requiredThreads.value_or(block),
        kernel.requiredThreads.value_or(BlockShape{})};
    for (const BlockShape &shape : shapes) {
      Expected<KernelObject> object =
          compileKernel({module, kernel, shape, options});
      if (!object)
        return object.takeError();
      if (std::optional<std::string> key =
              computeKernelKey({module, kernel, shape, quiet}))
        strings.insert(strings.end(), {*key, serializeKernel(*object)});
    }
  }

  uint64_t size = kHeaderBytes + kChecksumBytes;
  for (const std::string &string : strings)
    size += sizeof(uint64_t) + string.size();
  std::string bytes = kMagic.str();
  raw_string_ostream os(bytes);
  support::endian::Writer writer(os, endianness::little);
  writer.write(kVersion);
  writer.write<uint64_t>({size, ~size});
  for (const std::string &string : strings) {
    writer.write<uint64_t>(string.size());
    os << string;
  }
  writer.write(xxh3_64bits(bytes));
  return bytes;
}

static Error damaged(const Twine &how) {
  return createStringError("the object file is damaged: " + how);
}

static Error checkIntact(StringRef bytes) {
  if (bytes.size() < kHeaderBytes)
    return damaged("it ends within its header");
  uint32_t version = support::endian::read32le(bytes.data() + kMagic.size());
  if (version != kVersion)
    return createStringError("the object file has format version %u, but this "
                             "release of ptx-jit reads version %u",
                             version, kVersion);
  std::optional<uint64_t> size = readSize(bytes.data());
  if (!size)
    return damaged("its header gives no valid size");
  if (*size != bytes.size())
    return damaged("it has " + Twine(bytes.size()) + " bytes, not " +
                   Twine(*size));
  StringRef payload = bytes.drop_back(kChecksumBytes);
  if (read64le(payload.end()) != xxh3_64bits(payload))
    return damaged("its checksum is wrong");
  return Error::success();
}

Expected<ObjectFile> ObjectFile::read(StringRef bytes) {
  if (Error error = checkIntact(bytes))
    return error;
  DataExtractor data(bytes.drop_back(kChecksumBytes), /*IsLittleEndian=*/true,
                     /*AddressSize=*/0);
  DataExtractor::Cursor at(kHeaderBytes);
  auto readString = [&] { return data.getBytes(at, data.getU64(at)); };
  ObjectFile file;
  file.name = readString();
  file.ptx = readString();
  while (at && !data.eof(at)) {
    StringRef key = readString();
    file.kernels[key] = readString();
  }
  if (Error error = at.takeError())
    return damaged(toString(std::move(error)));
  return file;
}

std::optional<KernelObject>
ObjectFile::find(const CompileRequest &request) const {
  for (CompileRequest wanted = request;
       const BlockShape &shape : {request.block, BlockShape{}}) {
    wanted.block = shape;
    if (auto found = kernels.find(computeKernelKey(wanted).value_or(""));
        found != kernels.end())
      return deserializeKernel(found->second);
  }
  return std::nullopt;
}
