//===- Lexer.h - PTX's tokens ---------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_FRONTEND_SYNTAX_LEXER_H
#define PTXJIT_LIB_FRONTEND_SYNTAX_LEXER_H

#include "AST.h"

namespace ptxjit {

struct Token {
  enum Kind : uint8_t {
    End,
    /// A name with whatever dotted words cling to it: `%tid.x`, `ld.param.u32`.
    Name,
    /// One dotted word: `.reg`.
    Directive,
    /// Anything that starts like a number.
    Number,
    /// With its quotes.
    String,
    Punctuation,
    /// A stray byte, or the start of a comment or string that never ends.
    Invalid
  };

  Kind kind = End;
  llvm::StringRef text;
  ast::Position position;
};

class Lexer {
public:
  /// A NUL must follow `source`.
  explicit Lexer(llvm::StringRef source)
      : at(source.begin()), end(source.end()), lineStart(at) {}

  Token next();
  /// Goes on at `place`, which lies ahead on line number `newLine`.
  void skipTo(const char *place, uint32_t newLine);

private:
  void skipBlanks();
  void skipLine();
  void advanceTo(const char *stop);
  void skipWord();
  void skipDottedWord();
  Token::Kind lexToken();
  Token::Kind lexDirective();
  Token::Kind lexNumber();
  Token::Kind lexString();
  Token::Kind lexPunctuation();
  llvm::StringRef rest() const { return {at, static_cast<size_t>(end - at)}; }

  const char *at;
  const char *end;
  const char *lineStart;
  uint32_t line = 1;
};

/// Text in another language lies between these, and the whole is one token.
inline constexpr llvm::StringLiteral kSourceBegin = ".source_begin",
                                     kSourceEnd = ".source_end";

/// The bytes that a `String` token stands for. It has the escapes of C; any
/// other backslash is kept, as in a path of Windows.
std::string decodeString(llvm::StringRef token);

} // namespace ptxjit

#endif // PTXJIT_LIB_FRONTEND_SYNTAX_LEXER_H
