//===- PrintLLVM.cpp - The text of LLVM IR --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Printers.h"
#include "ptxjit/JIT/Compiler.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/AssemblyAnnotationWriter.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormattedStream.h"

using namespace llvm;
using namespace ptxjit;

namespace {
/// Notes where functions and instructions start in the text.
struct Locator : AssemblyAnnotationWriter {
  void emitFunctionAnnot(const Function *function,
                         formatted_raw_ostream &os) override {
    starts[os.getLine()] = function;
  }
  void emitInstructionAnnot(const Instruction *instruction,
                            formatted_raw_ostream &os) override {
    starts[os.getLine()] = instruction;
  }

  DenseMap<unsigned, const Value *> starts;
};
} // namespace

/// A debugger's lines may be those of the CUDA source, and are left out.
static DenseMap<const Value *, uint32_t> findOrigins(const Module &module) {
  DenseMap<const Value *, uint32_t> origins;
  for (const Function &function : module)
    for (const Instruction &instruction : instructions(function))
      if (const DILocation *place = instruction.getDebugLoc();
          place && place->getFile() == function.getSubprogram()->getFile())
        origins[&instruction] = place->getLine();
  return origins;
}

void ptxjit::printLLVM(Module &module, TextBuilder &out) {
  DenseMap<const Value *, uint32_t> origins = findOrigins(module);
  if (!out.showsMarks())
    StripDebugInfo(module);
  Locator locator;
  std::string text;
  raw_string_ostream os(text);
  module.print(os, &locator);

  uint32_t quoted = 0;
  unsigned number = 0;
  for (StringRef line : split(StringRef(text).rtrim(), '\n')) {
    const Value *start = locator.starts.lookup(number++);
    uint32_t origin = origins.lookup(start);
    if (const auto *function = dyn_cast_if_present<Function>(start)) {
      if (StringRef name = function->getName();
          name.consume_front(kKernelSymbolPrefix))
        out.addTitle(";", name);
    } else if (const auto *op = dyn_cast_if_present<Instruction>(start)) {
      if (!op->getPrevNode())
        quoted = 0;
      if (out.showsMarks() && !isa<PHINode>(op) &&
          std::exchange(quoted, origin) != origin)
        out.addLine("  ; " + out.quote(origin));
    }
    out.addLine(line, origin);
  }
}
