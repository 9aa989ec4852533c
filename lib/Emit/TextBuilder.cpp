//===- TextBuilder.cpp - Lines, and comments about the PTX ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Printers.h"
#include "ptxjit/Frontend/DisplayName.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace ptxjit;

std::string ptxjit::flatten(StringRef text) {
  SmallVector<StringRef> words;
  SplitString(text, words);
  return join(words, " ");
}

TextBuilder::TextBuilder(const ParsedModule &module, LineMarks marks)
    : marks(marks), fileName(flatten(sys::path::filename(module.info.name))) {
  module.source.split(ptxLines, '\n');
}

void TextBuilder::addLine(const Twine &text, uint32_t origin) {
  result.text += (text + "\n").str();
  result.origins.push_back(origin);
}

void TextBuilder::addTitle(const Twine &commentStart, StringRef kernel) {
  if (std::string title = getDisplayName(kernel); title != kernel)
    addLine(commentStart + " " + title);
}

std::string TextBuilder::quote(uint32_t line) const {
  // A whole module may stand on one line.
  constexpr size_t kMaxBytes = 200;
  if (!line || line > ptxLines.size())
    return "no single PTX line";
  StringRef code = ptxLines[line - 1].ltrim();
  std::string text = flatten(code.take_front(kMaxBytes).split("//").first);
  // What is not ASCII is in a comment, and may have been cut in two.
  erase_if(text, [](char c) { return !isPrint(c); });
  bool isCut =
      code.take_front(kMaxBytes + 1).split("//").first.size() > kMaxBytes;
  return formatv("{0}:{1}: {2}{3}", fileName, line, text, isCut ? " ..." : "");
}
