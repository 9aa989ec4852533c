//===- DataFuzzer.cpp - The readers of data files -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Data/DataFile.h"

using namespace ptxjit::cli;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  llvm::StringRef contents(reinterpret_cast<const char *>(data), size);
  for (const char *name : {"u8", "s64", "bf16", "f32"}) {
    ElementType type = *ElementType::parse(name);
    (void)parseNpy(contents, type);
    (void)parseCsv(contents, type, std::nullopt);
    (void)parseCsv(contents, type, /*count=*/6);
  }
  return 0;
}
