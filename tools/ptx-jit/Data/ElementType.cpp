//===- ElementType.cpp - The types of arguments and their values ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ElementType.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Error.h"

#include <charconv>
#include <cmath>

namespace ptxjit::cli {

using llvm::APFloat;

static constexpr auto kRounding = APFloat::rmNearestTiesToEven;

Result<ElementType> ElementType::parse(StringRef name) {
  using enum Kind;
  static const ElementType kTypes[] = {
      {"u8", Unsigned, 1},
      {"u16", Unsigned, 2},
      {"u32", Unsigned, 4},
      {"u64", Unsigned, 8},
      {"s8", Signed, 1},
      {"s16", Signed, 2},
      {"s32", Signed, 4},
      {"s64", Signed, 8},
      {"b8", Bits, 1},
      {"b16", Bits, 2},
      {"b32", Bits, 4},
      {"b64", Bits, 8},
      {"f16", Float, 2, &APFloat::IEEEhalf()},
      {"bf16", Float, 2, &APFloat::BFloat()},
      {"f32", Float, 4, &APFloat::IEEEsingle()},
      {"f64", Float, 8, &APFloat::IEEEdouble()}};
  // Most languages call a signed integer i32.
  std::string spelling =
      name.starts_with("i") ? "s" + name.drop_front().str() : name.str();
  for (const ElementType &type : kTypes)
    if (type.name == spelling)
      return type;
  return fail(
      "unknown type '{0}'; the types are {1}", name,
      llvm::join(llvm::map_range(kTypes, [](auto &type) { return type.name; }),
                 ", "));
}

static std::string format(Number value, bool single) {
  char text[64];
  Number magnitude = std::abs(value);
  auto style = magnitude == 0 || (magnitude >= 1e-5 && magnitude < 1e16)
                   ? std::chars_format::fixed
                   : std::chars_format::scientific;
  auto write = [&](auto narrow) {
    return std::string(text,
                       std::to_chars(text, std::end(text), narrow, style).ptr);
  };
  if (std::isnan(value))
    return "nan";
  return single ? write(static_cast<float>(value))
                : write(static_cast<double>(value));
}

void ElementType::appendBits(Bytes &values, uint64_t bits) const {
  values.append(reinterpret_cast<const char *>(&bits), size);
}

Error ElementType::append(Bytes &values, Number value) const {
  if (isFloat()) {
    APFloat number(static_cast<double>(value));
    bool inexact = false;
    if (number.convert(*semantics, kRounding, &inexact) & APFloat::opOverflow)
      return fail("{0} is too large for {1}", format(value, false), name);
    appendBits(values, number.bitcastToAPInt().getZExtValue());
    return Error::success();
  }
  int64_t least = kind == Kind::Unsigned ? 0 : llvm::minIntN(8L * size);
  uint64_t most = llvm::maxUIntN(8L * size) >> (kind == Kind::Signed ? 1 : 0);
  if (!(value >= least && value <= most) || value != std::trunc(value))
    return fail("{0} is not a whole number from {1} to {2}, as {3} needs",
                format(value, false), least, most, name);
  appendBits(values, value < 0 ? static_cast<int64_t>(value)
                               : static_cast<uint64_t>(value));
  return Error::success();
}

Error ElementType::append(Bytes &values, StringRef text) const {
  std::string copy = text.str();
  char *end = nullptr;
  Number value = std::strtold(copy.c_str(), &end);
  if (copy.empty() || end != copy.data() + copy.size())
    return fail("'{0}' is not a number", text);
  if (!isFloat() || !std::isfinite(value) || text.contains_insensitive('x'))
    return append(values, value);

  // Straight from the text, since rounding twice can give another value.
  APFloat number(*semantics);
  llvm::Expected<APFloat::opStatus> status =
      number.convertFromString(text, kRounding);
  if (!status)
    return fail("'{0}' is not a number: {1}", text,
                llvm::toString(status.takeError()));
  if (*status & APFloat::opOverflow)
    return fail("{0} is too large for {1}", text, name);
  appendBits(values, number.bitcastToAPInt().getZExtValue());
  return Error::success();
}

Number ElementType::read(const char *value) const {
  uint64_t bits = 0;
  std::memcpy(&bits, value, size);
  if (isFloat())
    return APFloat(*semantics, llvm::APInt(8 * size, bits)).convertToDouble();
  if (kind == Kind::Signed)
    return llvm::SignExtend64(bits, 8 * size);
  return bits;
}

void ElementType::print(llvm::raw_ostream &os, StringRef values) const {
  for (; !values.empty(); values = values.drop_front(size)) {
    Number value = read(values.data());
    if (isFloat())
      os << format(value, size < sizeof(double));
    else if (value < 0)
      os << static_cast<int64_t>(value);
    else
      os << static_cast<uint64_t>(value);
    os << '\n';
  }
}

} // namespace ptxjit::cli
