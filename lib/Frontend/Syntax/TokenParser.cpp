//===- TokenParser.cpp - Consuming tokens ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TokenParser.h"

using namespace llvm;
using namespace ptxjit;

StringRef TokenParser::consume() {
  lastEnd = token.text.end();
  return std::exchange(token, lexer.next()).text;
}

void TokenParser::skipTo(const char *place, uint32_t line) {
  lexer.skipTo(place, line);
  lastEnd = place;
  token = lexer.next();
}

bool TokenParser::consumeIf(StringRef text) {
  if (!at(text))
    return false;
  consume();
  return true;
}

ParseResult TokenParser::expected(const Twine &what) {
  if (at(Token::End))
    return error({lastEnd, 0}, "expected " + what + ", but the text ends");
  if (at("/*"))
    return error(token.text, "this comment never ends");
  if (at(Token::Invalid) && token.text.front() == '"')
    return error(token.text, "this string never ends");
  return error(token.text,
               "expected " + what + ", but found " + quote(token.text));
}

ParseResult TokenParser::expect(StringRef text) {
  if (consumeIf(text))
    return success();
  // What is missing belongs to the line before.
  if (text == ";" &&
      StringRef(lastEnd, token.text.data() - lastEnd).contains('\n'))
    return error({lastEnd, 0}, "expected ';'");
  return expected(quote(text));
}

ParseResult TokenParser::skipPast(StringRef text) {
  while (!at(text) && !at(Token::End) && !at(Token::Invalid))
    consume();
  return expect(text);
}

ParseResult TokenParser::skipBraces() {
  if (expect("{"))
    return failure();
  for (size_t open = 1; open > 0; consume()) {
    if (at(Token::End) || at(Token::Invalid))
      return expected("'}'");
    open += at("{");
    open -= at("}");
  }
  return success();
}

ParseResult TokenParser::parseList(function_ref<ParseResult()> parseElement) {
  do {
    if (parseElement())
      return failure();
  } while (consumeIf(","));
  return success();
}

ParseResult TokenParser::parseName(StringRef &name) {
  if (!at(Token::Name) || token.text.contains('.'))
    return expected("a name");
  name = consume();
  return success();
}

ParseResult TokenParser::parseInteger(int64_t &result) {
  StringRef first = token.text;
  Constant constant;
  if (parseConstant(constant))
    return failure();
  if (constant.type.isFloat())
    return error(textFrom(first), "expected an integer");
  result = static_cast<int64_t>(constant.bits);
  return success();
}

ParseResult TokenParser::parseCount(uint64_t &result, uint64_t min,
                                    uint64_t max) {
  StringRef text = token.text;
  Constant constant;
  if (parseLiteral(constant))
    return failure();
  if (constant.type.isFloat() || constant.bits < min || constant.bits > max)
    return error(text, "expected an integer from " + Twine(min) + " to " +
                           Twine(max));
  result = constant.bits;
  return success();
}

ParseResult TokenParser::parseCount(uint32_t &result, uint32_t min) {
  uint64_t wide = 0;
  if (parseCount(wide, min, UINT32_MAX))
    return failure();
  result = wide;
  return success();
}
