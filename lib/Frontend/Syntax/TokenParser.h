//===- TokenParser.h - Tokens and constant expressions --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_FRONTEND_SYNTAX_TOKENPARSER_H
#define PTXJIT_LIB_FRONTEND_SYNTAX_TOKENPARSER_H

#include "Diagnostics.h"
#include "Lexer.h"

namespace ptxjit {

/// The value of a constant expression.
struct Constant {
  /// `S64`, `U64`, `F32` or `F64`.
  DataType type = DataType::S64;
  uint64_t bits = 0;

  /// Its bits as a `wanted`, unless it cannot be one. An integer becomes the
  /// nearest `.f32` or `.f64`.
  std::optional<uint64_t> convertTo(DataType wanted) const;
};

/// The part of the parser that knows no names.
class TokenParser {
public:
  using ParseResult = llvm::ParseResult;
  using StringRef = llvm::StringRef;

  TokenParser(StringRef source, Diagnostics &diagnostics)
      : diagnostics(diagnostics), lexer(source), token(lexer.next()),
        lastEnd(source.data()) {}

protected:
  /// How deep expressions, scopes and array dimensions may nest.
  static constexpr unsigned kMaxNesting = 256;

  bool at(StringRef text) const { return token.text == text; }
  bool at(Token::Kind kind) const { return token.kind == kind; }
  Token peek() const { return Lexer(lexer).next(); }
  /// Moves on, and returns the text that it leaves behind.
  StringRef consume();
  bool consumeIf(StringRef text);
  /// From the start of `first` to the end of the last token consumed.
  StringRef textFrom(StringRef first) const {
    return {first.data(), static_cast<size_t>(lastEnd - first.data())};
  }

  ParseResult error(StringRef text, const llvm::Twine &message) {
    return diagnostics.error(text, message);
  }
  /// Fails, saying that the current token is not `what`.
  ParseResult expected(const llvm::Twine &what);
  ParseResult expect(StringRef text);
  /// Consumes everything up to and including `text`.
  ParseResult skipPast(StringRef text);
  /// Consumes a `{`, and everything up to and including its `}`.
  ParseResult skipBraces();
  /// Goes on at `place`, which lies ahead on line number `line`.
  void skipTo(const char *place, uint32_t line);
  /// One or more elements with commas between them.
  ParseResult parseList(llvm::function_ref<ParseResult()> parseElement);
  /// A name without dots.
  ParseResult parseName(StringRef &name);

  ParseResult parseConstant(Constant &result);
  ParseResult parseInteger(int64_t &result);
  /// A single literal from `min` to `max`.
  ParseResult parseCount(uint64_t &result, uint64_t min, uint64_t max);
  ParseResult parseCount(uint32_t &result, uint32_t min = 0);

  Diagnostics &diagnostics;
  Lexer lexer;
  Token token;

private:
  ParseResult parseLiteral(Constant &result);
  ParseResult parseUnary(Constant &result);
  ParseResult parseParenthesised(Constant &result);
  ParseResult parseBinary(Constant &result, unsigned minPrecedence);
  ParseResult parseConditional(Constant &result);
  ParseResult nest(llvm::function_ref<ParseResult()> parse);

  const char *lastEnd;
  unsigned depth = 0;
};

} // namespace ptxjit

#endif // PTXJIT_LIB_FRONTEND_SYNTAX_TOKENPARSER_H
