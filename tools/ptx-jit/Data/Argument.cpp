//===- Argument.cpp - Kernel arguments, as the user writes them -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Argument.h"

#include "DataFile.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>
#include <random>

namespace ptxjit::cli {

static Result<Bytes> parseList(StringRef list, const ElementType &type) {
  Bytes values;
  for (StringRef item : llvm::split(list, ','))
    if (Error error = type.append(values, item.trim()))
      return error;
  return values;
}

/// Integers wrap round.
static Result<Bytes> makeIota(const ElementType &type, size_t count) {
  Bytes values;
  for (size_t index = 0; index < count; ++index) {
    if (!type.isFloat())
      type.appendBits(values, index);
    else if (Error error = type.append(values, static_cast<Number>(index)))
      return error;
  }
  return values;
}

/// Floats lie in [0, 1), and integers anywhere in their range.
static Result<Bytes> makeRandom(const ElementType &type, size_t count,
                                unsigned seed) {
  std::mt19937_64 generator(seed);
  Bytes values;
  for (size_t index = 0; index < count; ++index) {
    if (!type.isFloat()) {
      type.appendBits(values, generator());
      continue;
    }
    // No more bits than the type has, so that none rounds up to 1.
    auto bits =
        static_cast<int>(llvm::APFloat::semanticsPrecision(*type.semantics));
    Number value =
        std::ldexp(static_cast<double>(generator() >> (64 - bits)), -bits);
    if (Error error = type.append(values, value))
      return error;
  }
  return values;
}

static Result<Bytes> parseContents(StringRef text, const ElementType &type,
                                   std::optional<size_t> count, unsigned seed) {
  if (text.consume_front("@"))
    return readDataFile(text, type, count);
  if (!llvm::is_contained({"zeros", "unset", "iota", "random"}, text)) {
    Result<Bytes> list = parseList(text, type);
    if (!list && !text.contains(','))
      return fail("{0}; a buffer holds zeros, iota, random, numbers or @FILE",
                  list.takeError().message);
    if (!list || list->size() > type.size)
      return list;
    Bytes values;
    for (size_t index = 0; index < count.value_or(1); ++index)
      values += *list;
    return values;
  }
  if (!count)
    return fail("'{0}' needs a count between the brackets", text);
  if (text == "zeros" || text == "unset")
    return Bytes(*count * type.size, '\0');
  return text == "iota" ? makeIota(type, *count)
                        : makeRandom(type, *count, seed);
}

/// Reads what follows the type: `[COUNT]=CONTENTS`.
static Result<Bytes> parseBuffer(StringRef text, const ElementType &type,
                                 unsigned seed, size_t maxBytes) {
  auto [countText, contents] = text.drop_front().split(']');
  std::optional<size_t> count;
  if (!text.contains(']') ||
      (!contents.empty() && !contents.starts_with("=")) ||
      (!countText.empty() && countText.getAsInteger(10, count.emplace())))
    return fail("expected {0}[COUNT]=CONTENTS", type.name);
  if (count > maxBytes / type.size)
    return fail("out of memory: at most {0} values fit", maxBytes / type.size);

  Result<Bytes> values = parseContents(
      contents.empty() ? "zeros" : contents.drop_front(), type, count, seed);
  if (values && count && values->size() != *count * type.size)
    return fail("expected {0} values, but found {1}", *count,
                values->size() / type.size);
  return values;
}

Result<Argument> Argument::parse(StringRef text, unsigned seed,
                                 size_t maxBytes) {
  size_t end = text.find_first_of(":[");
  if (end == StringRef::npos)
    return fail(
        "expected a scalar such as u32:50, or a buffer such as f32[50]=iota");
  Result<ElementType> type = ElementType::parse(text.take_front(end));
  if (!type)
    return type.takeError();
  bool isBuffer = text[end] == '[';
  Result<Bytes> values =
      isBuffer ? parseBuffer(text.drop_front(end), *type, seed, maxBytes)
               : parseList(text.drop_front(end + 1), *type);
  if (!values)
    return values.takeError();
  return Argument{*type, isBuffer, std::move(*values),
                  text.ends_with("]=unset")};
}

} // namespace ptxjit::cli
