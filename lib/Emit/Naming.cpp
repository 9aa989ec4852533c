//===- Naming.cpp - Unique names for values and blocks --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Naming.h"
#include "ptxjit/Analysis/Divergence.h"
#include "ptxjit/Analysis/FlowOrder.h"
#include "ptxjit/Dialect/PTX/PTXDialect.h"
#include "ptxjit/Dialect/PTX/Utils/Names.h"

#include "mlir/Target/LLVMIR/LLVMTranslationInterface.h"
#include "mlir/Target/LLVMIR/ModuleTranslation.h"
#include "llvm/IR/Function.h"

using namespace mlir;
using namespace ptxjit;

namespace {
/// Gives `x`, `x.1`, `x.2` and so on. No name in PTX has a dot.
class Numbering {
public:
  std::string makeUnique(StringRef name) {
    // PTX allows names such as `%1`, in labels too.
    std::string unique = name.str();
    std::erase(unique, '%');
    if (unique.empty())
      return unique;
    if (llvm::isDigit(unique.front()))
      unique.insert(0, "_");
    if (unsigned earlier = uses[unique]++)
      unique += "." + std::to_string(earlier);
    return unique;
  }

private:
  llvm::StringMap<unsigned> uses;
};
} // namespace

/// An argument that has no name takes that of a value that flows into it.
static StringRef findName(BlockArgument argument) {
  StringRef name = ptx::getValueName(argument);
  for (BlockOperand &edge : argument.getOwner()->getUses())
    if (name.empty())
      name = ptx::getValueName(getIncomingValue(edge, argument.getArgNumber()));
  return name;
}

static std::string findName(Block &block) {
  if (block.isEntryBlock())
    return "entry";
  std::string name = ptx::getBlockName(&block);
  return name.empty() ? "added" : name;
}

static Location rename(Location loc, StringRef name) {
  Location position = UnknownLoc::get(loc.getContext());
  if (auto found = loc->findInstanceOf<FileLineColLoc>())
    position = found;
  if (name.empty())
    return position;
  return NameLoc::get(StringAttr::get(loc.getContext(), name), position);
}

static void settleFunction(func::FuncOp function) {
  // A name depends on the notes of other ops, so all are found first.
  DenseMap<Value, std::string> valueNames;
  DenseMap<Block *, std::string> blockNames;
  if (ptx::wantsNames(function)) {
    Numbering values, blocks;
    // A block that only passes control on should not take a label's own name.
    for (Block &block : function)
      if (block.isEntryBlock() || !isa<cf::BranchOp>(block.front()))
        blockNames[&block] = blocks.makeUnique(findName(block));
    for (Block *block : getReversePostOrder(function.getBody())) {
      if (!blockNames.contains(block))
        blockNames[block] = blocks.makeUnique(findName(*block));
      for (BlockArgument argument : block->getArguments())
        valueNames[argument] = values.makeUnique(findName(argument));
      for (Operation &op : *block)
        if (op.getNumResults())
          valueNames[op.getResult(0)] =
              values.makeUnique(ptx::getValueName(op.getResult(0)));
    }
  }

  function->setLoc(rename(function.getLoc(), ""));
  for (Block &block : function) {
    for (BlockArgument argument : block.getArguments())
      argument.setLoc(rename(argument.getLoc(), valueNames[argument]));
    for (Operation &op : block.without_terminator())
      op.setLoc(rename(op.getLoc(),
                       op.getNumResults() ? valueNames[op.getResult(0)] : ""));
    block.back().setLoc(rename(block.back().getLoc(), blockNames[&block]));
  }
}

void ptxjit::settleNames(ModuleOp module) {
  for (auto function : module.getOps<func::FuncOp>())
    settleFunction(function);
}

StringRef ptxjit::getSettledName(Location loc) {
  auto named = loc->findInstanceOf<NameLoc>();
  return named ? named.getName().getValue() : "";
}

namespace {
/// Translation calls this for a function with an attribute of the dialect, when
/// it has done the body and still knows what each value became.
struct NameTranslation : LLVMTranslationDialectInterface {
  using LLVMTranslationDialectInterface::LLVMTranslationDialectInterface;

  LogicalResult
  amendOperation(Operation *attributed, ArrayRef<llvm::Instruction *>,
                 NamedAttribute,
                 LLVM::ModuleTranslation &translation) const override {
    auto function = dyn_cast<LLVM::LLVMFuncOp>(attributed);
    if (!function)
      return success();
    auto pass = [&](Value value) {
      llvm::Value *translated = translation.lookupValue(value);
      if (isa_and_present<llvm::Instruction, llvm::Argument>(translated) &&
          !translated->hasName())
        translated->setName(getSettledName(value.getLoc()));
    };
    for (Block &block : function)
      translation.lookupBlock(&block)->setName(
          getSettledName(block.back().getLoc()));
    for (Block &block : function) {
      llvm::for_each(block.getArguments(), pass);
      // Where an op became several, the last has its value.
      for (Operation &op : block)
        if (op.getNumResults() && op.getLoc() != op.getNextNode()->getLoc())
          pass(op.getResult(0));
    }
    return success();
  }
};
} // namespace

void ptxjit::keepNamesInLLVM(ModuleOp module) {
  MLIRContext *context = module.getContext();
  auto *dialect = context->getLoadedDialect<ptx::PTXDialect>();
  if (!dialect->getRegisteredInterface<LLVMTranslationDialectInterface>())
    dialect->addInterfaces<NameTranslation>();
  for (auto function : module.getOps<LLVM::LLVMFuncOp>())
    if (!function.isExternal())
      function->setAttr("ptx.named", UnitAttr::get(context));
}
