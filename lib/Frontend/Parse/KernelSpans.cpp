//===- KernelSpans.cpp - Finding kernels without parsing them -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This has to be far quicker than the lexer. So it looks only at braces and at
// what starts a directive, a comment or a string, and finds those among many
// bytes at a time.
//
//===----------------------------------------------------------------------===//

#include "KernelSpans.h"
#include "Frontend/Syntax/Lexer.h"

#include "llvm/Support/Endian.h"

#include <bit>
#include <cstring>

using namespace llvm;
using namespace ptxjit;

static constexpr size_t kWindow = 64;
static constexpr uint64_t kLowBits = 0x0101010101010101;
using Bytes = uint8_t __attribute__((ext_vector_type(kWindow)));

namespace {
struct Marks {
  /// All ones in each byte of the window that is an event.
  std::array<support::ulittle64_t, kWindow / 8> events;
  unsigned lineEnds;
};

class Scanner {
public:
  explicit Scanner(StringRef source) : source(source) {}

  std::vector<KernelSpan> run();

private:
  size_t visit(size_t at);
  void visitDirective(size_t at);

  StringRef source;
  std::vector<KernelSpan> kernels;
  /// Where the window starts, and on which line.
  size_t start = 0;
  uint32_t line = 1;
  unsigned depth = 0;
  /// Where the kernel starts that may turn out to be separable, or `npos`.
  size_t entry = StringRef::npos;
};
} // namespace

/// For the window that starts one byte into `text`, and that a byte follows.
static Marks mark(const char *text) {
  Bytes before, bytes, after;
  std::memcpy(&before, text, kWindow);
  std::memcpy(&bytes, text + 1, kWindow);
  std::memcpy(&after, text + 2, kWindow);
  auto followsWord = (Bytes(before | 32) - 'a' < 26) | (before - '0' < 10);
  // This leaves out the commonest directives, such as `.reg` and `.param`.
  auto mayMatter = (after - 'c' <= 'g' - 'c') | (after - 's' <= 't' - 's');
  auto events = (bytes == '{') | (bytes == '}') | (bytes == '"') |
                (bytes == '#') | ((bytes == '@') & (after == '@')) |
                ((bytes == '/') & ((after == '/') | (after == '*'))) |
                ((bytes == '.') & ~followsWord & mayMatter);
  Marks marks;
  std::memcpy(marks.events.data(), &events, kWindow);
  marks.lineEnds = __builtin_reduce_add(Bytes(bytes == '\n') & 1);
  return marks;
}

void Scanner::visitDirective(size_t at) {
  StringRef rest = source.substr(at);
  if (depth == 0 && rest.starts_with(".entry"))
    entry = at;
  else if (rest.starts_with(".func") || rest.starts_with(".section") ||
           (depth > 0 &&
            (rest.starts_with(".global") || rest.starts_with(".const") ||
             rest.starts_with(".extern") || rest.starts_with(".file") ||
             rest.starts_with(".target") || rest.starts_with(".tex"))))
    entry = StringRef::npos;
}

/// Gives the offset from which on there may be further events.
size_t Scanner::visit(size_t at) {
  StringRef rest = source.substr(at);
  if (rest.starts_with(kSourceBegin))
    return source.find(kSourceEnd, at);
  if (rest.front() == '.') {
    visitDirective(at);
  } else if (rest.front() == '{') {
    // After a mere prototype, the brace is something else's.
    if (depth == 0 && entry != StringRef::npos &&
        (source.slice(entry, at).contains(';') ||
         source.slice(entry, at).contains('=')))
      entry = StringRef::npos;
    ++depth;
  } else if (rest.front() == '}' && depth > 0) {
    --depth;
    if (depth == 0 && entry != StringRef::npos) {
      Lexer header(source.substr(entry));
      if (header.next().text == ".entry")
        kernels.push_back(
            {header.next().text, source.slice(entry, at + 1),
             line + uint32_t(source.slice(start, at).count('\n'))});
      entry = StringRef::npos;
    }
  } else if (rest.starts_with("/*")) {
    size_t end = source.find("*/", at + 2);
    return end == StringRef::npos ? end : end + 2;
  } else if (rest.front() == '"') {
    return Lexer(rest).next().text.end() - source.begin();
  } else {
    // In valid text, the others start what is ignored up to the line's end.
    return source.find('\n', at);
  }
  return at + 1;
}

std::vector<KernelSpan> Scanner::run() {
  size_t next = 0;
  for (; start < source.size(); start += kWindow) {
    std::array<char, kWindow + 2> padded;
    const char *text = padded.data();
    if (start > 0 && start + kWindow <= source.size()) {
      text = source.data() + start - 1;
    } else {
      padded = {start ? source[start - 1] : ' '};
      copy(source.substr(start, kWindow + 1), padded.begin() + 1);
    }
    Marks marks = mark(text);
    for (auto [index, word] : enumerate(marks.events))
      for (uint64_t left = word & kLowBits; left; left &= left - 1)
        if (size_t at = start + (8 * index) + (std::countr_zero(left) / 8);
            at >= next)
          next = visit(at);
    line += marks.lineEnds;
  }
  return std::move(kernels);
}

std::vector<KernelSpan> ptxjit::findSeparableKernels(StringRef source) {
  return Scanner(source).run();
}
