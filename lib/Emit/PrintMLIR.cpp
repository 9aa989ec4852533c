//===- PrintMLIR.cpp - The text of the MLIR stages ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// MLIR's printer names values after their locations, but asks a block's parent
// for its name, and `func.func` gives none. So those are put into the text.
//
//===----------------------------------------------------------------------===//

#include "Naming.h"
#include "Printers.h"
#include "ptxjit/Dialect/PTX/Kernel.h"

#include "mlir/IR/AsmState.h"

using namespace mlir;
using namespace ptxjit;

/// Replaces each `^bbN` by the name of block N, if it has one.
static std::string nameBlocks(StringRef line, ArrayRef<StringRef> names) {
  constexpr StringLiteral kPrefix = "^bb";
  std::string named;
  for (size_t at = 0; (at = line.find(kPrefix)) != StringRef::npos;) {
    named += line.take_front(at + 1);
    StringRef rest = line.drop_front(at + kPrefix.size());
    line = line.drop_front(at + 1);
    if (size_t number = 0; !rest.consumeInteger(10, number) &&
                           number < names.size() && !names[number].empty()) {
      named += names[number];
      line = rest;
    }
  }
  return named + line.str();
}

void ptxjit::printMLIR(ModuleOp module, TextBuilder &out) {
  AsmState::LocationMap places;
  AsmState state(module, OpPrintingFlags().printNameLocAsPrefix(), &places);
  std::string text;
  llvm::raw_string_ostream os(text);
  module->print(os, state);

  DenseMap<unsigned, Operation *> opsByLine;
  for (auto [op, place] : places)
    opsByLine[place.first] = op;

  SmallVector<StringRef> blockNames;
  unsigned number = 0;
  for (StringRef line : llvm::split(StringRef(text).rtrim(), '\n')) {
    Operation *op = opsByLine.lookup(++number);
    if (auto function = dyn_cast_if_present<func::FuncOp>(op)) {
      out.addTitle("  //", function.getName().split('.').first);
      blockNames = llvm::map_to_vector(function.getBody(), [](Block &block) {
        return getSettledName(block.back().getLoc());
      });
    }
    // A constant serves many lines.
    bool hasOrigin =
        op && op != module && !op->hasTrait<OpTrait::ConstantLike>();
    out.addLine(nameBlocks(line, blockNames),
                hasOrigin ? ptx::getLine(op->getLoc()) : 0);
  }
}
