//===- Html.cpp - What the web pages have in common -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Html.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace ptxjit::cli {

static constexpr StringRef kCommonStyle =
#include "Page.css.inc"
    ;

std::vector<std::string> splitLines(StringRef text) {
  std::vector<std::string> lines;
  for (StringRef line : llvm::split(text.rtrim('\n'), '\n'))
    lines.emplace_back(line.rtrim('\r'));
  return lines;
}

std::vector<std::string> readSourceLines(StringRef path, StringRef ptxPath) {
  namespace paths = llvm::sys::path;
  if (!llvm::is_contained<StringRef>({".cu", ".cuh", ".c", ".cc", ".cpp",
                                      ".cxx", ".h", ".hpp", ".inl", ".py"},
                                     paths::extension(path)))
    return {};
  llvm::SmallString<128> found(path);
  if (paths::is_relative(path) && !llvm::sys::fs::exists(path))
    paths::append(found = paths::parent_path(ptxPath), path);
  if (llvm::sys::fs::is_regular_file(found))
    if (Result<std::string> text = readFile(found))
      return splitLines(*text);
  return {};
}

std::string escapeHtml(StringRef text) {
  std::string escaped;
  llvm::raw_string_ostream os(escaped);
  llvm::printHTMLEscaped(text, os);
  return escaped;
}

void startPage(llvm::raw_ostream &os, StringRef title, StringRef style) {
  os << "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width\">\n<title>"
     << escapeHtml(title) << "</title>\n<style>\n"
     << kCommonStyle << style << "</style>\n<body>\n";
}

} // namespace ptxjit::cli
