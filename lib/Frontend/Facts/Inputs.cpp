//===- Inputs.cpp - The memory that a kernel may be fitted to -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Inputs.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/Casting.h"

using namespace llvm;
using namespace ptxjit;
using ast::Operand;

/// Only integers count, since it is they that decide addresses and trip counts.
static void addConstants(const ast::Instruction &load,
                         std::vector<uint32_t> &offsets) {
  const Operand *address = load.find('a');
  if (address->elements.empty())
    return;
  const Operand &base = address->elements.front();
  const auto *variable = dyn_cast_if_present<ast::Variable>(base.symbol);
  DataType type = load.opcode->type();
  if (!variable || variable->space != ast::Space::Const ||
      !base.elements.empty() || type.isFloat() || type.bytes() != 4)
    return;
  for (uint64_t index : seq(load.opcode->vectorLength)) {
    uint64_t offset = base.value + address->value + (4 * index);
    if (offset < variable->size && variable->size - offset >= 4)
      offsets.push_back(variable->offset + offset);
  }
}

void ptxjit::findInputs(ArrayRef<const ast::Symbol *> reached,
                        KernelInfo &info) {
  for (const ast::Symbol *symbol : reached) {
    if (const auto *variable = dyn_cast<ast::Variable>(symbol)) {
      if (variable->referenceKind)
        info.referenceOffsets.push_back(variable->offset);
      continue;
    }
    const auto *function = cast<ast::Function>(symbol);
    for (const ast::Instruction &instruction : function->body) {
      StringRef name = instruction.opcode->mnemonic;
      if (name == "ld")
        addConstants(instruction, info.constantOffsets);
      else if (is_contained<StringRef>({"tex", "tld4", "suld", "sust", "sured"},
                                       name))
        info.usesTextures = true;
    }
  }
  sort(info.referenceOffsets);
  sort(info.constantOffsets);
  info.constantOffsets.erase(unique(info.constantOffsets),
                             info.constantOffsets.end());
}
