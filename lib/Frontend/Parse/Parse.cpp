//===- Parse.cpp - From text to a checked module --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Frontend/Parse.h"
#include "Frontend/Facts/Layout.h"
#include "Parser.h"
#include "ptxjit/Support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"

using namespace llvm;
using namespace ptxjit;

static Error readSource(StringRef text, StringRef name, ast::Module &syntax) {
  // Positions and counts have 32 bits.
  if (text.size() > INT32_MAX)
    return make_error<ParseError>(
        ParseError::Kind::Invalid,
        (name + ": error: a module must be smaller than 2 GiB").str());
  Expected<std::string> source = decodeText(text);
  if (!source)
    return make_error<ParseError>(
        ParseError::Kind::NotPtx,
        (name + ": error: " + toString(source.takeError())).str());
  syntax.name = name;
  syntax.source = std::move(*source);
  return Error::success();
}

Error ptxjit::checkSyntax(StringRef text, StringRef name) {
  ast::Module syntax;
  if (Error error = readSource(text, name, syntax))
    return error;
  Diagnostics diagnostics(syntax.source, syntax.name, /*strict=*/true);
  if (Parser(syntax, diagnostics).parseModule())
    return diagnostics.takeError();
  return Error::success();
}

Expected<ParsedModule> ptxjit::parseModule(StringRef text, StringRef name,
                                           const ParseOptions &options) {
  auto syntax = std::make_shared<ast::Module>();
  if (Error error = readSource(text, name, *syntax))
    return error;

  Diagnostics diagnostics(syntax->source, syntax->name, options.strict);
  ParsedModule module;
  if (Parser(*syntax, diagnostics).parseModule() ||
      layOutModule(*syntax, diagnostics, module.info))
    return diagnostics.takeError();
  module.warnings = diagnostics.takeWarnings();
  module.fingerprint = llvm::toHex(
      llvm::BLAKE3::hash(llvm::arrayRefFromStringRef(syntax->source)));
  module.source = syntax->source;
  module.syntax = std::move(syntax);
  return module;
}
