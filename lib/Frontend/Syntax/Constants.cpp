//===- Constants.cpp - Constant expressions -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// As in C, but every integer has 64 bits and is signed or unsigned. Floating
// point goes through `APFloat`, which ignores the host's rounding mode.
//
//===----------------------------------------------------------------------===//

#include "TokenParser.h"

#include "ptxjit/ABI/Kernel.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;
using namespace ptxjit;

static constexpr RoundingMode kNearest = RoundingMode::NearestTiesToEven;

static APFloat toFloat(Constant constant, const fltSemantics &semantics) {
  APFloat result(semantics);
  if (!constant.type.isFloat()) {
    result.convertFromAPInt(APInt(64, constant.bits), constant.type.isSigned(),
                            kNearest);
    return result;
  }
  result = APFloat(constant.type == DataType::F32 ? APFloat::IEEEsingle()
                                                  : APFloat::IEEEdouble(),
                   APInt(constant.type.bits(), constant.bits));
  bool inexact = false;
  result.convert(semantics, kNearest, &inexact);
  return result;
}

static APFloat toDouble(Constant constant) {
  return toFloat(constant, APFloat::IEEEdouble());
}

static uint64_t bitsOf(const APFloat &value) {
  return value.bitcastToAPInt().getZExtValue();
}

static Constant truth(bool value) { return {DataType::S64, value}; }

std::optional<uint64_t> Constant::convertTo(DataType wanted) const {
  if (type == wanted)
    return bits;
  if (wanted == DataType::F32)
    return bitsOf(toFloat(*this, APFloat::IEEEsingle()));
  if (wanted == DataType::F64)
    return bitsOf(toDouble(*this));
  if (wanted.isFloat() ||
      (type.isFloat() && !(wanted.isBits() && wanted.bits() == type.bits())))
    return std::nullopt;
  return wanted == DataType::Pred ? bits != 0 : bits;
}

static std::optional<Constant> readLiteral(StringRef text) {
  uint64_t bits = 0;
  for (auto [prefix, type] :
       {std::pair("0f", DataType(DataType::F32)), {"0d", DataType::F64}}) {
    if (!text.consume_front_insensitive(prefix))
      continue;
    if (text.size() != type.bits() / 4 || text.getAsInteger(16, bits))
      return std::nullopt;
    return Constant{type, bits};
  }
  if (!text.starts_with_insensitive("0x") &&
      text.find_first_of(".eE") != StringRef::npos) {
    constexpr size_t kMaxDigits = 2000;
    APFloat value(APFloat::IEEEdouble());
    if (text.size() > kMaxDigits || !isDigit(text.rtrim('.').back()) ||
        errorToBool(value.convertFromString(text, kNearest).takeError()))
      return std::nullopt;
    return Constant{DataType::F64, bitsOf(value)};
  }
  bool isUnsigned = text.consume_back("U");
  if (text.getAsInteger(0, bits))
    return std::nullopt;
  return Constant{
      isUnsigned || bits > INT64_MAX ? DataType::U64 : DataType::S64, bits};
}

/// 0 for what is no binary operator.
static unsigned precedenceOf(const Token &token) {
  if (token.kind != Token::Punctuation)
    return 0;
  return StringSwitch<unsigned>(token.text)
      .Cases({"*", "/", "%"}, 10)
      .Cases({"+", "-"}, 9)
      .Cases({"<<", ">>"}, 8)
      .Cases({"<", ">", "<=", ">="}, 7)
      .Cases({"==", "!="}, 6)
      .Case("&", 5)
      .Case("^", 4)
      .Case("|", 3)
      .Case("&&", 2)
      .Case("||", 1)
      .Default(0);
}

template <typename T>
static std::optional<Constant> applyComparison(StringRef op, const T &a,
                                               const T &b) {
  return StringSwitch<std::optional<Constant>>(op)
      .Case("<", truth(a < b))
      .Case(">", truth(a > b))
      .Case("<=", truth(a <= b))
      .Case(">=", truth(a >= b))
      .Case("==", truth(a == b))
      .Case("!=", truth(a != b))
      .Default(std::nullopt);
}

static std::optional<Constant> applyFloat(StringRef op, const APFloat &a,
                                          const APFloat &b) {
  auto number = [](const APFloat &value) {
    return Constant{DataType::F64, bitsOf(value)};
  };
  return StringSwitch<std::optional<Constant>>(op)
      .Case("+", number(a + b))
      .Case("-", number(a - b))
      .Case("*", number(a * b))
      .Case("/", number(a / b))
      .Default(applyComparison(op, a, b));
}

static std::optional<Constant> applyInteger(StringRef op, Constant lhs,
                                            Constant rhs) {
  bool isSigned = lhs.type.isSigned() && rhs.type.isSigned();
  DataType common = isSigned ? DataType::S64 : DataType::U64;
  uint64_t a = lhs.bits;
  uint64_t b = rhs.bits;
  if (op == "/" || op == "%") {
    if (b == 0)
      return std::nullopt;
    if (op == "%")
      return Constant{DataType::S64, a % b};
    return Constant{common, isSigned
                                ? APInt(64, a).sdiv(APInt(64, b)).getZExtValue()
                                : a / b};
  }
  unsigned amount = std::min<uint64_t>(b, 64);
  APInt shifted = lhs.type.isSigned() ? APInt(64, a).ashr(amount)
                                      : APInt(64, a).lshr(amount);
  return StringSwitch<std::optional<Constant>>(op)
      .Case("+", Constant{common, a + b})
      .Case("-", Constant{common, a - b})
      .Case("*", Constant{common, a * b})
      .Case("<<", Constant{lhs.type, APInt(64, a).shl(amount).getZExtValue()})
      .Case(">>", Constant{lhs.type, shifted.getZExtValue()})
      .Case("&", Constant{DataType::U64, a & b})
      .Case("|", Constant{DataType::U64, a | b})
      .Case("^", Constant{DataType::U64, a ^ b})
      .Case("&&", truth(a && b))
      .Case("||", truth(a || b))
      .Default(isSigned ? applyComparison(op, static_cast<int64_t>(a),
                                          static_cast<int64_t>(b))
                        : applyComparison(op, a, b));
}

ParseResult TokenParser::nest(function_ref<ParseResult()> parse) {
  if (depth == kMaxNesting)
    return error(token.text, "this expression nests too deeply");
  ++depth;
  ParseResult result = parse();
  --depth;
  return result;
}

ParseResult TokenParser::parseLiteral(Constant &result) {
  if (consumeIf("WARP_SZ")) {
    result = {DataType::S64, abi::kWarpSize};
    return success();
  }
  if (!at(Token::Number))
    return expected("a number");
  std::optional<Constant> literal = readLiteral(token.text);
  if (!literal)
    return error(token.text, quote(token.text) + " is not a valid number");
  consume();
  result = *literal;
  return success();
}

/// `(expression)`, or a cast and its operand.
ParseResult TokenParser::parseParenthesised(Constant &result) {
  if (!at(".s64") && !at(".u64"))
    return failure(parseConstant(result) || expect(")"));
  StringRef cast = consume();
  if (expect(")") || nest([&] { return parseUnary(result); }))
    return failure();
  if (result.type.isFloat())
    return error(cast, "only an integer can be cast");
  result.type = DataType::parse(cast.drop_front());
  return success();
}

ParseResult TokenParser::parseUnary(Constant &result) {
  if (consumeIf("("))
    return parseParenthesised(result);
  if (!at("-") && !at("+") && !at("!") && !at("~"))
    return parseLiteral(result);
  StringRef op = consume();
  if (nest([&] { return parseUnary(result); }))
    return failure();
  if (op == "+")
    return success();
  if (op == "-")
    result.bits = result.type.isFloat()
                      ? result.bits ^ (uint64_t{1} << (result.type.bits() - 1))
                      : -result.bits;
  else if (result.type.isFloat())
    return error(op, quote(op) + " needs an integer");
  else
    result = op == "!" ? truth(result.bits == 0)
                       : Constant{DataType::U64, ~result.bits};
  return success();
}

ParseResult TokenParser::parseBinary(Constant &result, unsigned minPrecedence) {
  if (parseUnary(result))
    return failure();
  for (unsigned precedence = precedenceOf(token); precedence >= minPrecedence;
       precedence = precedenceOf(token)) {
    StringRef op = consume();
    Constant rhs;
    if (nest([&] { return parseBinary(rhs, precedence + 1); }))
      return failure();
    bool isFloat = result.type.isFloat() || rhs.type.isFloat();
    std::optional<Constant> value =
        isFloat ? applyFloat(op, toDouble(result), toDouble(rhs))
                : applyInteger(op, result, rhs);
    if (!value)
      return error(op, isFloat ? quote(op) + " needs integers"
                               : "division by zero");
    result = *value;
  }
  return success();
}

ParseResult TokenParser::parseConditional(Constant &result) {
  if (parseBinary(result, 1))
    return failure();
  if (!at("?"))
    return success();
  StringRef op = consume();
  Constant yes;
  Constant no;
  if (parseConstant(yes) || expect(":") || parseConstant(no))
    return failure();
  if (result.type.isFloat() || yes.type.isFloat() != no.type.isFloat())
    return error(op, "'?' needs an integer, and then two values of one kind");
  result = result.bits ? yes : no;
  if (yes.type == DataType::U64 || no.type == DataType::U64)
    result.type = DataType::U64;
  return success();
}

ParseResult TokenParser::parseConstant(Constant &result) {
  return nest([&] { return parseConditional(result); });
}
