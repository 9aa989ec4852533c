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
#include "llvm/IR/Module.h"

using namespace mlir;
using namespace ptxjit;

namespace {
/// Gives `x`, `x.1`, `x.2` and so on.
class Numbering {
public:
  std::string makeUnique(StringRef name) {
    // PTX allows names such as `%1`, in labels too.
    std::string stem = name.str();
    std::erase(stem, '%');
    if (stem.empty())
      return stem;
    if (llvm::isDigit(stem.front()))
      stem.insert(0, "_");
    std::string unique = stem;
    while (!copies.try_emplace(unique).second)
      unique = stem + "." + std::to_string(++copies[stem]);
    return unique;
  }

private:
  /// Holds every name that has been given.
  llvm::StringMap<unsigned> copies;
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

static Location findPosition(Location loc) {
  auto found = loc->findInstanceOf<FileLineColLoc>();
  if (!found)
    return UnknownLoc::get(loc.getContext());
  // LLVM puts the file's name into comments, which a line break would end.
  std::string file = found.getFilename().str();
  std::ranges::replace_if(file, llvm::isSpace, ' ');
  return FileLineColLoc::get(loc.getContext(), file, found.getLine(),
                             found.getColumn());
}

static Location rename(Location loc, StringRef name) {
  Location position = findPosition(loc);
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
  module->setLoc(findPosition(module.getLoc()));
  for (auto function : module.getOps<func::FuncOp>())
    settleFunction(function);
}

StringRef ptxjit::getSettledName(Location loc) {
  auto named = loc->findInstanceOf<NameLoc>();
  return named ? named.getName().getValue() : "";
}

/// LLVM's passes would call a copy of `r3` `r31`, which is another register. So
/// while they run, this marks the end of a name.
static constexpr char kEndOfName = '~';

static void passOn(Location loc, llvm::Value *translated) {
  StringRef name = getSettledName(loc);
  if (!name.empty() && !translated->hasName() &&
      !isa<llvm::Constant>(translated))
    translated->setName(name + Twine(kEndOfName));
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
    for (Block &block : function) {
      passOn(block.back().getLoc(), translation.lookupBlock(&block));
      for (BlockArgument argument : block.getArguments())
        passOn(argument.getLoc(), translation.lookupValue(argument));
      // Where an op became several, the last has its value.
      for (Operation &op : block.without_terminator())
        if (op.getNumResults() && op.getLoc() != op.getNextNode()->getLoc())
          passOn(op.getLoc(), translation.lookupValue(op.getResult(0)));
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

void ptxjit::finishNames(llvm::Module &module) {
  for (llvm::Function &function : module) {
    Numbering numbering;
    auto finish = [&](llvm::Value &value) {
      auto [own, added] = value.getName().split(kEndOfName);
      if (own.size() != value.getName().size())
        value.setName(
            numbering.makeUnique((own + added.rtrim("0123456789")).str()));
    };
    llvm::for_each(function.args(), finish);
    for (llvm::BasicBlock &block : function) {
      finish(block);
      llvm::for_each(block, finish);
    }
  }
}
