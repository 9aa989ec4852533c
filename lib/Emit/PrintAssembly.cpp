//===- PrintAssembly.cpp - The text of machine code -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The code generator chooses its passes for a whole module, so a kernel gets
// the code of a launch only if it goes through alone. Each run numbers its
// labels and files from the start, which is undone here.
//
//===----------------------------------------------------------------------===//

#include "Printers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace ptxjit;

static bool isSymbolCharacter(char c) {
  return isAlnum(c) || c == '_' || c == '.';
}

/// Gives `.LBB0_2.1` for `.LBB0_2` in the second kernel.
std::string AssemblyPrinter::renameLocals(StringRef line,
                                          StringRef prefix) const {
  if (!earlierParts)
    return line.str();
  std::string renamed;
  // No label follows a string.
  while (!line.empty() && !line.starts_with('"')) {
    StringRef word = line.take_while(isSymbolCharacter);
    if (word.empty())
      word = line.take_front();
    renamed += word;
    if (word.starts_with(prefix))
      renamed += "." + std::to_string(earlierParts);
    line = line.drop_front(word.size());
  }
  return renamed + line.str();
}

/// The number at the start of `text`, which is removed, or 0.
static unsigned consumeNumber(StringRef &text) {
  unsigned number = 0;
  text = text.ltrim();
  return text.consumeInteger(10, number) ? 0 : number;
}

static bool isUnwindingOrDebugData(StringRef line, StringRef prefix) {
  return line.starts_with(".cfi_") ||
         (line.consume_front(prefix) && line.starts_with("tmp"));
}

void AssemblyPrinter::print(StringRef assembly, const MCAsmInfo &syntax,
                            bool hasPtxLines) {
  StringRef comment = syntax.getCommentString();
  StringRef prefix = syntax.getPrivateGlobalPrefix();
  DenseMap<unsigned, unsigned> fileNumbers;
  uint32_t origin = 0;
  for (StringRef line : split(assembly.rtrim(), '\n')) {
    StringRef rest = line.ltrim();
    if (rest.consume_front(".file\t")) {
      unsigned own = consumeNumber(rest);
      auto [file, isNew] = files.try_emplace(rest, files.size());
      fileNumbers[own] = file->second;
      if (isNew && out.showsMarks())
        out.addLine(own ? formatv("\t.file\t{0}{1}", file->second, rest).str()
                        : line.str());
    } else if (rest.consume_front(".loc\t")) {
      unsigned file = fileNumbers.lookup(consumeNumber(rest));
      unsigned number = consumeNumber(rest);
      std::string text = formatv("\t.loc\t{0} {1}{2}", file, number,
                                 rest.split(comment).first.rtrim());
      if (hasPtxLines) {
        origin = number;
        text = formatv("{0,-33} {1} {2}", text, comment, out.quote(origin));
      }
      if (out.showsMarks())
        out.addLine(text);
    } else {
      bool isInstruction = line.starts_with('\t') && !rest.starts_with('.');
      if (out.showsMarks() || !isUnwindingOrDebugData(rest, prefix))
        out.addLine(renameLocals(line, prefix), isInstruction ? origin : 0);
    }
  }
  ++earlierParts;
}
