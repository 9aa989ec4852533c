//===- Log.cpp - Telling the user what happens ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Support/Log.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

#include <cstdio>

namespace ptxjit::runtime {

void log(std::string_view message) {
  std::fprintf(stderr, "ptx-jit: %.*s%s", static_cast<int>(message.size()),
               message.data(), message.ends_with('\n') ? "" : "\n");
}

std::string getDumpStem(std::string_view directory, std::string_view ptx) {
  return llvm::formatv("{0}/{1:x-16}", directory,
                       llvm::xxh3_64bits(llvm::StringRef(ptx)));
}

void writeDump(const std::string &path, std::string_view contents) {
  if (std::error_code error =
          llvm::sys::fs::create_directories(llvm::sys::path::parent_path(path)))
    return log("warning: cannot write '" + path + "': " + error.message());
  if (llvm::Error error = llvm::writeToOutput(path, [&](llvm::raw_ostream &os) {
        os << contents;
        return llvm::Error::success();
      }))
    log("warning: cannot write " + llvm::toString(std::move(error)));
}

} // namespace ptxjit::runtime
