//===- DataFile.cpp - Buffers in files ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DataFile.h"

#include "llvm/Support/Path.h"

namespace ptxjit::cli {

namespace {
enum class Format : uint8_t { Npy, Text, Raw, Unknown };
} // namespace

static Format getFormat(StringRef path) {
  std::string extension = llvm::sys::path::extension(path).lower();
  if (extension == ".npy")
    return Format::Npy;
  if (llvm::is_contained({".csv", ".tsv", ".txt"}, extension))
    return Format::Text;
  return extension == ".bin" ? Format::Raw : Format::Unknown;
}

static Result<Bytes> parse(Format format, std::string contents,
                           const ElementType &type,
                           std::optional<size_t> count) {
  if (format == Format::Npy)
    return parseNpy(contents, type);
  if (format == Format::Text)
    return parseCsv(contents, type, count);
  if (format == Format::Unknown)
    return fail("the name must end in .npy, .csv, .tsv, .txt or .bin");
  if (contents.size() % type.size != 0)
    return fail("its {0} bytes are not a whole number of {1} values",
                contents.size(), type.name);
  return contents;
}

Result<Bytes> readDataFile(StringRef path, const ElementType &type,
                           std::optional<size_t> count) {
  Result<std::string> contents = readFile(path);
  if (!contents)
    return contents;
  Result<Bytes> values =
      parse(getFormat(path), std::move(*contents), type, count);
  if (!values)
    return fail("{0}: {1}", path, values.takeError().message);
  return values;
}

Error writeDataFile(StringRef path, const ElementType &type, StringRef values) {
  return writeFile(path, [&](llvm::raw_ostream &os) {
    Format format = getFormat(path);
    if (format == Format::Npy)
      printNpy(os, type, values);
    else if (format == Format::Text)
      type.print(os, values);
    else
      os << values;
  });
}

} // namespace ptxjit::cli
