//===- Factors.cpp - What a kernel uses its parameters for ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This only says which values are worth compiling for, so one sweep over the
// text will do.
//
//===----------------------------------------------------------------------===//

#include "Factors.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/Casting.h"

#include <set>

using namespace llvm;
using namespace ptxjit;
using ast::Operand;
using Kind = Operand::Kind;

namespace {
struct Words {
  uint32_t first = 0, count = 0;
};
} // namespace

static Words findLoadedWords(const ast::Instruction &load) {
  const Operand *address = load.find('a');
  const Operand &base =
      address->elements.empty() ? *address : address->elements.front();
  const auto *param = dyn_cast_if_present<ast::Variable>(base.symbol);
  if (!param || param->space != ast::Space::Param || !base.elements.empty())
    return {};
  uint64_t offset = base.value + (address == &base ? 0 : address->value);
  unsigned bytes = load.opcode->type().bytes();
  if (offset >= param->size || bytes > param->size - offset)
    return {};
  return {static_cast<uint32_t>((param->offset + offset) / 4), bytes / 4};
}

std::vector<uint32_t> ptxjit::findFactorWords(const ast::Function &kernel) {
  DenseMap<uint32_t, Words> sources;
  auto getSource = [&](const Operand *operand) {
    return operand && operand->is(Kind::Register)
               ? sources.lookup(operand->index)
               : Words();
  };
  std::set<uint32_t> factors;
  for (const ast::Instruction &instruction : kernel.body) {
    const Operand *result = instruction.find('d');
    if (!result || !result->is(Kind::Register) || result->type.isFloat())
      continue;
    StringRef name = instruction.opcode->mnemonic;
    Words lhs = getSource(instruction.find('a')),
          rhs = getSource(instruction.find('b'));
    if (is_contained<StringRef>({"mul", "mad", "div", "rem"}, name)) {
      // Neither a dividend counts, nor what is only scaled by a constant.
      bool scalesOther =
          name.starts_with("m") && !instruction.find('b')->is(Kind::Immediate);
      for (Words words : {scalesOther ? lhs : Words(), rhs})
        for (uint32_t word : seq(words.count))
          factors.insert(words.first + word);
    }
    if (name == "ld")
      lhs = findLoadedWords(instruction);
    else if (!is_contained<StringRef>({"mov", "cvt", "shl"}, name))
      lhs = {};
    if (lhs.count)
      sources[result->index] = lhs;
    else
      sources.erase(result->index);
  }
  return {factors.begin(), factors.end()};
}

std::vector<uint32_t> ptxjit::findPointerWords(const ast::Function &kernel) {
  DenseMap<uint32_t, Words> sources;
  auto getSource = [&](const Operand *operand) {
    if (operand && operand->is(Kind::Address))
      operand = &operand->elements.front();
    return operand && operand->is(Kind::Register)
               ? sources.lookup(operand->index)
               : Words();
  };
  std::set<uint32_t> pointers;
  for (const ast::Instruction &instruction : kernel.body) {
    StringRef name = instruction.opcode->mnemonic;
    for (const Operand &operand : instruction.operands)
      if (operand.is(Kind::Address) || (name == "cvta" && operand.name == 'a'))
        if (Words words = getSource(&operand); words.count == 2)
          pointers.insert(words.first);

    const Operand *result = instruction.find('d');
    if (!result || !result->is(Kind::Register))
      continue;
    Words words;
    if (name == "ld")
      words = findLoadedWords(instruction);
    else if (name == "mov" || name == "add")
      words = getSource(instruction.find('a'));
    sources[result->index] = words;
  }
  return {pointers.begin(), pointers.end()};
}
