//===- Lexer.cpp - PTX's tokens -------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lexer.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace ptxjit;

static bool isWordChar(char c) { return isAlnum(c) || c == '_' || c == '$'; }

/// Line markers of the C preprocessor, and the debug data of old compilers.
static bool startsIgnoredLine(StringRef text) {
  if (!text.consume_front("#"))
    return text.starts_with("//") || text.starts_with("@@DWARF");
  text = text.ltrim(" \t");
  return text.starts_with("line") || (!text.empty() && isDigit(text.front()));
}

void Lexer::advanceTo(const char *stop) {
  for (; at != stop; ++at) {
    if (*at == '\n') {
      ++line;
      lineStart = at + 1;
    }
  }
}

void Lexer::skipTo(const char *place, uint32_t newLine) {
  if (std::exchange(line, newLine) != newLine)
    lineStart = at + StringRef(at, place - at).rfind('\n') + 1;
  at = place;
}

void Lexer::skipLine() { at = rest().take_front(rest().find('\n')).end(); }

void Lexer::skipBlanks() {
  while (true) {
    if (isSpace(*at)) {
      advanceTo(at + 1);
    } else if (startsIgnoredLine(rest())) {
      skipLine();
    } else {
      size_t close =
          rest().starts_with("/*") ? rest().find("*/", 2) : StringRef::npos;
      if (close == StringRef::npos)
        return;
      advanceTo(at + close + 2);
    }
  }
}

void Lexer::skipWord() {
  do
    ++at;
  while (isWordChar(*at));
}

void Lexer::skipDottedWord() {
  skipWord();
  while (rest().starts_with("::")) {
    ++at;
    skipWord();
    // A ratio, as in `.sp::2:4`.
    if (*at == ':' && isDigit(at[1]))
      skipWord();
  }
}

Token::Kind Lexer::lexDirective() {
  const char *start = at;
  skipDottedWord();
  if (StringRef(start, at - start) != kSourceBegin)
    return Token::Directive;
  size_t close = rest().find(kSourceEnd);
  if (close == StringRef::npos)
    return Token::Invalid;
  advanceTo(at + close + kSourceEnd.size());
  return Token::Directive;
}

Token::Kind Lexer::lexNumber() {
  // In `0x1e+2` and `0f0000001e+2` the sign belongs to no exponent.
  bool prefixed = *at == '0' && isAlpha(at[1]) && toLower(at[1]) != 'e';
  auto isExponentSign = [&] {
    return !prefixed && (*at == '+' || *at == '-') && toLower(at[-1]) == 'e';
  };
  do
    ++at;
  while (isAlnum(*at) || *at == '.' || isExponentSign());
  return Token::Number;
}

Token::Kind Lexer::lexString() {
  for (++at; at != end && *at != '\n'; ++at) {
    if (*at == '"') {
      ++at;
      return Token::String;
    }
    if (*at == '\\' && (at[1] == '"' || at[1] == '\\'))
      ++at;
  }
  return Token::Invalid;
}

Token::Kind Lexer::lexPunctuation() {
  static constexpr StringLiteral kPairs[] = {
      "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "/*"};
  StringRef pair = rest().take_front(2);
  if (*at != ',' && *at != ';' && is_contained(kPairs, pair)) {
    at += 2;
    return pair == "/*" ? Token::Invalid : Token::Punctuation;
  }
  return StringRef(",;[]{}()+-@!:<>=|&^~*/%?").contains(*at++)
             ? Token::Punctuation
             : Token::Invalid;
}

Token::Kind Lexer::lexToken() {
  if (at == end)
    return Token::End;
  if (isDigit(*at) || (*at == '.' && isDigit(at[1])))
    return lexNumber();
  if (isWordChar(*at) || (*at == '%' && isWordChar(at[1]))) {
    skipWord();
    while (*at == '.' && isWordChar(at[1]))
      skipDottedWord();
    return Token::Name;
  }
  if (*at == '.' && isWordChar(at[1]))
    return lexDirective();
  return *at == '"' ? lexString() : lexPunctuation();
}

Token Lexer::next() {
  skipBlanks();
  const char *start = at;
  ast::Position position = {line, static_cast<uint32_t>(start - lineStart) + 1};
  Token::Kind kind = lexToken();
  return {kind, StringRef(start, at - start), position};
}

/// Consumes what follows a backslash, if that makes an escape.
static std::optional<char> consumeEscape(StringRef &text) {
  static constexpr StringLiteral kLetters = "\\\"'bfnrt";
  static constexpr StringLiteral kMeanings = "\\\"'\b\f\n\r\t";
  if (size_t index = kLetters.find(text.front()); index != StringRef::npos) {
    text = text.drop_front();
    return kMeanings[index];
  }
  bool isHex = text.front() == 'x';
  StringRef head = text.take_front(3);
  StringRef rest = head.drop_front(isHex);
  unsigned byte = 0;
  if (rest.consumeInteger(isHex ? 16 : 8, byte) || byte == 0 ||
      byte > UINT8_MAX)
    return std::nullopt;
  text = text.drop_front(head.size() - rest.size());
  return static_cast<char>(byte);
}

std::string ptxjit::decodeString(StringRef token) {
  std::string bytes;
  for (StringRef text = token.drop_front().drop_back(); !text.empty();) {
    char c = text.front();
    text = text.drop_front();
    bytes += c == '\\' && !text.empty() ? consumeEscape(text).value_or(c) : c;
  }
  return bytes;
}
