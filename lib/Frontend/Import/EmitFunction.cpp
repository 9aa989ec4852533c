//===- EmitFunction.cpp - A function's blocks and guards ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Emitter.h"
#include "KernelImporter.h"

using namespace mlir;
using namespace ptxjit;

Emitter::Emitter(KernelImporter &kernel, const ast::Function &function,
                 func::FuncOp op)
    : IntBuilder(op.getLoc(), op.getContext()), importer(kernel),
      syntax(function), entryBlock(op.addEntryBlock()),
      // The last one is the carry.
      registers(function.registerCount + 1) {
  shareConstants();
  continueIn(entryBlock);
}

const ast::Module &Emitter::module() const { return importer.module(); }

Block *Emitter::blockOf(unsigned label) const {
  return blocks.lookup(syntax.labels[label].instruction);
}

void Emitter::continueIn(Block *block) { setInsertionPointToEnd(block); }

bool Emitter::isTerminated() const {
  Block *block = getInsertionBlock();
  return !block->empty() && block->back().hasTrait<OpTrait::IsTerminator>();
}

void Emitter::fallInto(Block *block) {
  if (!isTerminated())
    cf::BranchOp::create(*this, block);
  continueIn(block);
}

/// A label that no branch names, as debug data has many, starts no block.
void Emitter::createBlocks() {
  SmallVector<unsigned> starts;
  for (const ast::Instruction &next : syntax.body)
    for (const ast::Operand &operand : next.operands)
      if (operand.is(ast::Operand::Kind::Label))
        starts.push_back(syntax.labels[operand.index].instruction);
  for (const ast::Label &list : syntax.labels)
    for (unsigned target : list.targets)
      starts.push_back(syntax.labels[target].instruction);
  llvm::sort(starts, std::greater());
  for (unsigned start : starts)
    if (Block *&block = blocks[start]; !block)
      block = addBlock();
}

void Emitter::bindParameters() {
  ArrayRef<BlockArgument> arguments = entryBlock->getArguments();
  for (const ast::Variable *result : syntax.signature.results)
    if (result->space == ast::Space::CallParam)
      localAddresses[result] = arguments.consume_front();
  for (const ast::Variable *param : syntax.signature.params) {
    if (param->space == ast::Space::CallParam)
      localAddresses[param] = arguments.consume_front();
    else if (param->space == ast::Space::Reg)
      for (unsigned element = 0; element < param->vectorLength; ++element)
        writeRegister(param->offset + element, param->type,
                      arguments.consume_front());
  }
  if (!syntax.isKernel)
    for (const ast::Variable *variable : importer.scope().threadVariables)
      localAddresses[variable] = arguments.consume_front();
  for (auto [variable, first] : syntax.moduleRegisters)
    for (unsigned element = 0; element < variable->vectorLength; ++element)
      registerAddresses[first + element] =
          add(addressOf(*variable).value, element * variable->type.bytes());
}

void Emitter::emitReturn() {
  SmallVector<Value> values;
  for (const ast::Variable *result : syntax.signature.results)
    if (result->space == ast::Space::Reg)
      for (unsigned element = 0; element < result->vectorLength; ++element)
        values.push_back(readRegister(result->offset + element, result->type));
  func::ReturnOp::create(*this, values);
}

void Emitter::emitInstruction(const ast::Instruction &next) {
  instruction = &next;
  setLoc(importer.locate(next));
  currentGuard = next.guard ? read(*next.guard) : nullptr;
  if (importer.getOptions().profile)
    emitProbes(&next - syntax.body.data());
  if (importer.getOptions().debug)
    emitDebugStep();
  if (!sumTags.empty())
    trackAccumulators();
  const Row &row = *next.opcode->row;
  if (!currentGuard || row.guarding == Guarding::Blend) {
    row.emit(*this);
    return;
  }
  Block *after = addBlock();
  Block *guarded = addBlock();
  cf::CondBranchOp::create(*this, std::exchange(currentGuard, nullptr), guarded,
                           after);
  continueIn(guarded);
  row.emit(*this);
  fallInto(after);
}

void Emitter::emitBody() {
  createBlocks();
  bindParameters();
  if (importer.getOptions().tracksCopies)
    findAccumulators();
  ArrayRef<ast::UnrollHint> hints = syntax.unrollHints;
  for (unsigned index = 0; index <= syntax.body.size(); ++index) {
    if (Block *block = blocks.lookup(index))
      fallInto(block);
    else if (isTerminated())
      continueIn(addBlock());
    while (!hints.empty() && hints.front().instruction == index) {
      const ast::UnrollHint &hint = hints.consume_front();
      ptx::UnrollHintOp::create(*this, importer.locate(hint.position),
                                hint.count);
    }
    if (index < syntax.body.size())
      emitInstruction(syntax.body[index]);
  }
  emitReturn();
  if (importer.getOptions().names)
    nameBlocks();
}
