//===- Text.cpp - From a file's bytes to text -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Support/Text.h"

#include "llvm/Support/ConvertUTF.h"

namespace ptxjit {

using llvm::StringRef;

/// A line ends in LF, in CR, or in LF after CRs: a program on Windows that
/// writes CRLF in text mode leaves two.
static std::string unifyLineEnds(StringRef text) {
  std::string unified;
  unified.reserve(text.size());
  while (!text.empty()) {
    StringRef plain = text.take_front(text.find('\r'));
    StringRef rest = text.drop_front(plain.size()).ltrim('\r');
    unified += plain;
    if (!rest.starts_with("\n"))
      unified.append(text.size() - plain.size() - rest.size(), '\n');
    text = rest;
  }
  return unified;
}

llvm::Expected<std::string> decodeText(StringRef bytes) {
  std::string converted;
  if (llvm::hasUTF16ByteOrderMark({bytes.data(), bytes.size()})) {
    // A C string's terminator is half a code unit.
    if (bytes.size() % 2 != 0)
      bytes.consume_back(StringRef("\0", 1));
    // The conversion reads aligned code units, so it needs a copy.
    std::vector<char> units(bytes.begin(), bytes.end());
    if (!llvm::convertUTF16ToUTF8String(units, converted))
      return llvm::createStringError("it starts with the byte-order mark of "
                                     "UTF-16, but is not valid UTF-16");
    bytes = converted;
  }
  bytes.consume_front("\ufeff");
  bytes = bytes.rtrim('\0');
  if (bytes.take_front(2).contains('\0'))
    return llvm::createStringError(
        "it is not text in UTF-8, or in UTF-16 with a byte-order mark");
  return unifyLineEnds(bytes);
}

} // namespace ptxjit
