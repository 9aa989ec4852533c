//===- Recovery.cpp - Confining an error to its function ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A library's module may hold kernels that use a later PTX than we know, and
// its other kernels must still run. So two kinds of error refuse only the
// kernels that reach their function:
//
// - an unknown instruction, modifier or special register;
// - any error in a statement of a module that is newer than the table, since a
//   later PTX may give an old instruction new operands.
//
// An error of both kinds is probably our gap. One of a single kind is probably
// a mistake. If that leaves no kernel, nothing is gained by loading the module,
// and it fails as it would on a GPU.
//
//===----------------------------------------------------------------------===//

#include "Parser.h"

using namespace llvm;
using namespace ptxjit;

ParseResult Parser::parseOrRefuseBody() {
  std::pair start(lexer, token);
  culprit = Culprit::Other;
  if (succeeded(parseBody()))
    return success();
  bool isUnknown = culprit == Culprit::UnknownWord;
  bool isNewer = culprit != Culprit::Other && !isCoveredByTable(module);
  bool isKnownToBeWrong =
      diagnostics.isErrorLoose() && module.version <= kNewestKnownVersion;
  if ((!isUnknown && !isNewer) || isKnownToBeWrong)
    return failure();
  std::string message = diagnostics.withdrawError();
  std::tie(lexer, token) = start;
  if (skipBraces())
    return diagnostics.restoreError(std::move(message));

  if (!isNewer)
    diagnostics.warn(function->text,
                     quote(function->name) +
                         " is not valid PTX; only the kernels that do not use "
                         "it can run");
  if (isUnknown != isNewer && suspectError.empty())
    suspectError = message;
  function->unsupported = std::move(message);
  function->body.clear();
  function->labels.clear();
  function->indirectCalls.clear();
  function->unrollHints.clear();
  return success();
}

void Parser::skipUnknownDirectives(ast::Function &kernel) {
  if (!at(Token::Directive))
    return;
  markUnsupported(kernel, token.text, quote(token.text));
  while (!at("{") && !at(";") && !at(Token::End))
    consume();
}

static bool isUsableKernel(const ast::Function &function) {
  if (!function.isKernel || !function.defined)
    return false;
  SetVector<const ast::Symbol *> reached;
  reached.insert(&function);
  for (size_t index = 0; index < reached.size(); ++index) {
    if (reached[index]->unsupported)
      return false;
    reached.insert_range(reached[index]->uses);
  }
  return true;
}

ParseResult Parser::checkSomeKernelIsLeft() {
  if (suspectError.empty() || module.isPartial ||
      any_of(module.functions, isUsableKernel))
    return success();
  return diagnostics.restoreError(std::move(suspectError));
}
