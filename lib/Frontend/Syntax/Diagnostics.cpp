//===- Diagnostics.cpp - Messages that point into the source --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Diagnostics.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace ptxjit;

static constexpr size_t kMaxWarnings = 100;
/// How much of a long line is shown on each side of the caret.
static constexpr size_t kContext = 120;

/// Replaces what a terminal would not show as one column.
static std::string printable(StringRef text) {
  std::string result = text.str();
  for (char &c : result)
    if (!isPrint(c) && c != '\t')
      c = '?';
  return result;
}

std::string ptxjit::quote(StringRef text) {
  return "'" + printable(text.take_front(kContext)) +
         (text.size() > kContext ? "...'" : "'");
}

Diagnostics::Diagnostics(StringRef source, StringRef name, bool strict)
    : source(source), name(name), strict(strict) {
  sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(source, name), {});
}

std::string Diagnostics::format(StringRef text, SourceMgr::DiagKind kind,
                                const Twine &message) const {
  SMLoc loc = SMLoc::getFromPointer(text.data());
  size_t offset = text.data() - source.data();
  // `SourceMgr` would search back for the column, and a module may be one line.
  if (lineStarts.empty())
    for (size_t start = 0; lineStarts.empty() || start != 0;
         start = source.find('\n', start) + 1)
      lineStarts.push_back(start);
  size_t line = upper_bound(lineStarts, offset) - lineStarts.begin();
  size_t column = offset - lineStarts[line - 1] + 1;
  StringRef before = source.take_front(offset).take_back(
      std::min<size_t>(column - 1, kContext));
  StringRef after = source.substr(offset, kContext).take_until([](char c) {
    return c == '\n' || c == '\r';
  });
  std::pair<unsigned, unsigned> range(
      before.size(), before.size() + std::min(text.size(), after.size()));

  std::string result;
  raw_string_ostream os(result);
  os << name << ':' << line << ':' << column << ": ";
  SMDiagnostic(sources, loc, "", static_cast<int>(line),
               static_cast<int>(before.size()), kind, message.str(),
               printable(before) + printable(after), range)
      .print(nullptr, os, /*ShowColors=*/false);
  result.pop_back();
  return result;
}

ParseResult Diagnostics::error(StringRef text, const Twine &message,
                               ParseError::Kind kind) {
  if (errorText.empty()) {
    errorText = format(text, SourceMgr::DK_Error, message);
    errorKind = kind;
  }
  return failure();
}

ParseResult Diagnostics::note(StringRef text, const Twine &message) {
  errorText += "\n" + format(text, SourceMgr::DK_Note, message);
  return failure();
}

ParseResult Diagnostics::loose(StringRef text, const Twine &message,
                               ParseError::Kind kind) {
  if (strict) {
    errorIsLoose = true;
    return error(text, message, kind);
  }
  warn(text, message);
  return success();
}

void Diagnostics::warn(StringRef text, const Twine &message) {
  if (warnings.size() < kMaxWarnings)
    warnings.push_back(format(text, SourceMgr::DK_Warning, message));
}

std::string Diagnostics::withdrawError() {
  errorIsLoose = false;
  return std::exchange(errorText, {});
}

ParseResult Diagnostics::restoreError(std::string withdrawn) {
  errorText = std::move(withdrawn);
  return failure();
}

std::string Diagnostics::describeUnsupported(StringRef text,
                                             const Twine &what) const {
  return format(text, SourceMgr::DK_Error, what + " is not implemented");
}

Error Diagnostics::takeError() {
  return make_error<ParseError>(errorKind, std::move(errorText));
}
