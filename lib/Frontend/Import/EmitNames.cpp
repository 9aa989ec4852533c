//===- EmitNames.cpp - Names from the PTX, for values and blocks ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Emitter.h"
#include "KernelImporter.h"
#include "ptxjit/Dialect/PTX/Kernel.h"
#include "ptxjit/Dialect/PTX/Utils/Names.h"

using namespace mlir;
using namespace ptxjit;
using Kind = ast::Operand::Kind;

/// `%v.x` gives `v_x`, as a dot is kept for what later stages add.
static std::string getRegisterName(const ast::Operand &operand) {
  StringRef text = operand.text.ltrim("!-%").take_while(
      [](char c) { return llvm::isAlnum(c) || StringRef("_$.").contains(c); });
  std::string name =
      (operand.selectorLength ? text.split('.').first : text).str();
  llvm::replace(name, '.', '_');
  return name;
}

/// The kernel parameter that `instruction` loads, or nothing.
static std::string getParameterName(const ast::Instruction &instruction,
                                    StringRef kernel) {
  const ast::Operand *address = instruction.find('a');
  if (instruction.opcode->mnemonic != "ld" ||
      !address->elements.front().is(Kind::Symbol))
    return {};
  const auto *param = dyn_cast<ast::Variable>(address->elements.front().symbol);
  if (!param || param->space != ast::Space::Param)
    return {};
  // nvcc starts each with the kernel's name, which is long if it is mangled.
  StringRef name = param->name;
  if (kernel.starts_with("_Z"))
    name.consume_front((kernel + "_").str());
  int64_t offset = address->value + address->elements.front().value;
  return offset ? (name + ".at" + Twine(offset)).str() : name.str();
}

Value Emitter::nameRegister(const ast::Operand &operand, Value value) {
  if (!importer.getOptions().names)
    return value;
  std::string param = &operand == instruction->find('d')
                          ? getParameterName(*instruction, syntax.name)
                          : "";
  ptx::nameValue(value, param.empty() ? getRegisterName(operand) : param);
  return value;
}

/// A block without a label is named after the line that it starts at.
void Emitter::nameBlocks() {
  DenseMap<Block *, StringRef> labels;
  labels[entryBlock] = syntax.isKernel ? "entry" : syntax.name;
  // Where labels coincide, branches tell the real one from those of debug data.
  for (const ast::Instruction &next : syntax.body)
    for (const ast::Operand &operand : next.operands)
      if (operand.is(Kind::Label))
        labels.try_emplace(blockOf(operand.index),
                           syntax.labels[operand.index].name);
  for (const ast::Label &list : syntax.labels)
    for (unsigned target : list.targets)
      labels.try_emplace(blockOf(target), syntax.labels[target].name);

  for (Block &block : *entryBlock->getParent()) {
    if (StringRef label = labels.lookup(&block); !label.empty())
      ptx::nameBlock(&block, label);
    else if (!block.empty())
      ptx::nameBlock(&block,
                     "line" + Twine(ptx::getLine(block.front().getLoc())));
  }
}
