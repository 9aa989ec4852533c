//===- PtxFuzzer.cpp - PTX text, through to LLVM IR -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Emit/Emit.h"

#include "llvm/ADT/StringExtras.h"

#include <random>

using namespace ptxjit;
using llvm::StringRef;

extern "C" size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t maxSize);

/// Changed bytes seldom get past the parser, so most changes are of whole
/// lines, operands or modifiers.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size,
                                          size_t maxSize, unsigned seed) {
  static constexpr std::array kBreaks = {"\n", " \t\n,;[]{}()+", " \t\n,;."};
  static constexpr std::array kNumbers = {"0",
                                          "1",
                                          "-1",
                                          "31",
                                          "32",
                                          "64",
                                          "65536",
                                          "0x7fffffff",
                                          "0x80000000",
                                          "0x7fffffffffffffff",
                                          "0x8000000000000000"};
  std::minstd_rand random(seed);
  auto pick = [&](const auto &from) { return from[random() % from.size()]; };
  StringRef text(reinterpret_cast<const char *>(data), size);
  StringRef breaks = pick(kBreaks);
  llvm::SmallVector<StringRef> pieces;
  llvm::SplitString(text, pieces, breaks);
  if (pieces.empty() || random() % 4 == 0)
    return LLVMFuzzerMutate(data, size, maxSize);

  StringRef old = pick(pieces);
  std::string replacement;
  if (breaks == "\n") {
    replacement = random() % 3 ? (pick(pieces) + "\n" + old).str() : "";
  } else if (llvm::isDigit(old.front())) {
    replacement = pick(kNumbers);
  } else {
    llvm::erase_if(pieces, [&](StringRef other) { return other[0] != old[0]; });
    replacement = pick(pieces);
  }
  std::string changed = text.str();
  changed.replace(old.begin() - text.begin(), old.size(), replacement);
  return changed.copy(reinterpret_cast<char *>(data), maxSize);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  StringRef text(reinterpret_cast<const char *>(data), size);
  llvm::Expected<ParsedModule> module =
      parseModule(text, "input.ptx", {.strict = false});
  if (!module) {
    llvm::consumeError(module.takeError());
    return 0;
  }
  // -O0 verifies the IR after every pass, and -O2 has more passes.
  CompileOptions options;
  options.optLevel = size % 2 ? 2 : 0;
  for (const KernelInfo &kernel : module->info.kernels) {
    if (kernel.unsupported)
      continue;
    CompileRequest request{*module, kernel, {64, 1, 1}, options};
    llvm::Error error =
        emitKernels(*module, request, EmitStage::LLVM).takeError();
    // A kernel may be over a limit, but MLIR's complaints about an op are bugs.
    std::string message = llvm::toString(std::move(error));
    if (StringRef(message).contains("' op "))
      llvm::reportFatalInternalError(message.c_str());
  }
  return 0;
}
