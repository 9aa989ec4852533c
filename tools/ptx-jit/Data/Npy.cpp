//===- Npy.cpp - NumPy's array files --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DataFile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

namespace ptxjit::cli {

static constexpr StringRef kMagic = "\x93NUMPY";

/// Splits the header, a Python dictionary, from the front of `contents`.
static Result<StringRef> takeHeader(StringRef &contents) {
  constexpr size_t kVersionBytes = 2;
  if (!contents.consume_front(kMagic) || contents.size() < kVersionBytes + 4)
    return fail("it is not a NumPy file");
  size_t lengthBytes = contents.front() == 1 ? 2 : 4;
  uint32_t length = 0;
  std::memcpy(&length, contents.data() + kVersionBytes, lengthBytes);
  contents = contents.drop_front(kVersionBytes + lengthBytes);
  if (length > contents.size())
    return fail("it ends within its header");
  StringRef header = contents.take_front(length);
  contents = contents.drop_front(length);
  return header;
}

/// The rest of `header` from the value of `key`.
static StringRef findValue(StringRef header, StringRef key) {
  return header.split(key).second.ltrim("'\": ");
}

/// Reads a description such as "<f4".
static Result<ElementType> parseType(StringRef description) {
  StringRef code = description.ltrim("<>|=");
  unsigned size = 0;
  if (code == "b1")
    code = "u1";
  if (code.size() == 2 && StringRef("uif").contains(code[0]) &&
      !code.drop_front().getAsInteger(10, size))
    if (Result<ElementType> type =
            ElementType::parse(code[0] + std::to_string(8 * size)))
      return type;
  return fail("its type '{0}' is not a plain integer or float", description);
}

static Result<uint64_t> countValues(StringRef header) {
  StringRef shape = findValue(header, "shape");
  if (!shape.consume_front("("))
    return fail("its header gives no shape");
  uint64_t count = 1;
  unsigned axes = 0;
  for (StringRef part : llvm::split(shape.split(')').first, ',')) {
    uint64_t extent = 1;
    if (!part.trim().empty() && part.trim(" L").getAsInteger(10, extent))
      return fail("its shape has the extent '{0}'", part.trim());
    count = llvm::SaturatingMultiply(count, extent);
    axes += extent > 1 ? 1 : 0;
  }
  if (axes > 1 && findValue(header, "fortran_order").starts_with("True"))
    return fail("it is in Fortran order; save numpy.ascontiguousarray of it");
  return count;
}

Result<Bytes> parseNpy(StringRef contents, const ElementType &type) {
  Result<StringRef> header = takeHeader(contents);
  if (!header)
    return header.takeError();
  StringRef description =
      findValue(*header, "descr").split(',').first.rtrim("'\" ");
  Result<ElementType> stored = parseType(description);
  if (!stored)
    return stored.takeError();
  Result<uint64_t> count = countValues(*header);
  if (!count)
    return count.takeError();
  if (llvm::SaturatingMultiply<uint64_t>(*count, stored->size) !=
      contents.size())
    return fail("its header promises {0} values of {1}, but {2} bytes follow",
                *count, stored->name, contents.size());

  Bytes raw = contents.str();
  if (description.starts_with(">"))
    for (auto value = raw.begin(); value != raw.end(); value += stored->size)
      std::reverse(value, value + stored->size);
  if (stored->name == type.name)
    return raw;
  Bytes values;
  for (uint64_t index = 0; index < *count; ++index)
    if (Error error =
            type.append(values, stored->read(&raw[index * stored->size])))
      return fail("value {0}: {1}", index, error.message);
  return values;
}

void printNpy(llvm::raw_ostream &os, const ElementType &type,
              StringRef values) {
  // NumPy has no bf16, but f32 holds it exactly.
  if (type.name == "bf16") {
    Bytes widened;
    for (size_t offset = 0; offset < values.size(); offset += type.size)
      widened.append(2, '\0').append(values.substr(offset, type.size));
    return printNpy(os, *ElementType::parse("f32"), widened);
  }

  constexpr size_t kPrefixBytes = 10;
  constexpr size_t kAlignment = 64;
  char code = type.isFloat() ? 'f' : 'u';
  if (type.kind == ElementType::Kind::Signed)
    code = 'i';
  std::string header = llvm::formatv(
      "{{'descr': '<{0}{1}', 'fortran_order': False, 'shape': ({2},), }", code,
      type.size, values.size() / type.size);
  header.resize(llvm::alignTo(kPrefixBytes + header.size() + 1, kAlignment) -
                    kPrefixBytes,
                ' ');
  header.back() = '\n';
  os << kMagic << '\1' << '\0' << static_cast<char>(header.size()) << '\0'
     << header << values;
}

} // namespace ptxjit::cli
