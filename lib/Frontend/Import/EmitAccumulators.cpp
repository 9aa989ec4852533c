//===- EmitAccumulators.cpp - Finds sums that are used too early ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A `wgmma` may write its accumulators until a wait has ended its group. Under
// the race check, each has a hidden register with a *tag*, which names that
// group. Compilers copy sums that are under way from one register to another,
// so a `mov` passes the tag on, and any other use is compared with the groups
// that have ended.
//
//===----------------------------------------------------------------------===//

#include "Emitter.h"
#include "ptxjit/Dialect/PTX/Utils/Probes.h"

using namespace mlir;
using namespace ptxjit;
using ast::Operand;

/// A tag has the group above this bit, and the line of the `wgmma` below.
static constexpr unsigned kGroupBit = 32;

static bool isProduct(const ast::Instruction &instruction) {
  return instruction.opcode->mnemonic == "wgmma" && instruction.find('d');
}

static bool isWgmma(const ast::Instruction &instruction, StringRef step) {
  return instruction.opcode->mnemonic == "wgmma" &&
         instruction.opcode->has(step);
}

static void forEachRegister(const Operand &operand,
                            function_ref<void(unsigned)> visit) {
  if (operand.is(Operand::Kind::Register))
    visit(operand.index);
  for (const Operand &element : operand.elements)
    forEachRegister(element, visit);
}

static bool isMove(const ast::Instruction &instruction) {
  return instruction.opcode->mnemonic == "mov";
}

void Emitter::findAccumulators() {
  // A function that only starts products leaves the rest to its caller.
  if (!syntax.isKernel && llvm::none_of(syntax.body, [](const auto &each) {
        return isWgmma(each, "wait_group");
      }))
    return;
  llvm::SetVector<unsigned> found;
  DenseMap<unsigned, SmallVector<unsigned, 1>> copies;
  for (const ast::Instruction &each : syntax.body) {
    if (isProduct(each))
      forEachRegister(*each.find('d'),
                      [&](unsigned sum) { found.insert(sum); });
    else if (isMove(each))
      forEachRegister(*each.find('a'), [&](unsigned from) {
        forEachRegister(*each.find('d'),
                        [&](unsigned to) { copies[from].push_back(to); });
      });
  }
  if (found.empty())
    return;
  accumulators.insert_range(found);
  for (size_t next = 0; next < found.size(); ++next)
    found.insert_range(copies.lookup(found[next]));

  // The first two count the groups that are committed, and that are complete.
  unsigned first = registers.size();
  registers.resize(first + 2 + found.size());
  for (auto [number, index] : llvm::enumerate(found))
    sumTags[index] = first + 2 + number;
  for (unsigned index = first; index < registers.size(); ++index)
    writeRegister(index, DataType::U64, i64(0));
}

void Emitter::trackAccumulators() {
  auto get = [&](unsigned index) { return readRegister(index, DataType::U64); };
  auto setTags = [&](const Operand &operand, Value tag) {
    forEachRegister(operand, [&](unsigned index) {
      if (unsigned hidden = sumTags.lookup(index))
        writeRegister(hidden, DataType::U64, tag);
    });
  };
  // The latest tag among the registers that `matters` takes, or null.
  auto findTag = [&](const Operand &operand, Value latest, auto matters) {
    forEachRegister(operand, [&](unsigned index) {
      if (unsigned hidden = sumTags.lookup(index); hidden && matters(index))
        latest =
            latest ? max(latest, get(hidden), /*isSigned=*/true) : get(hidden);
    });
    return latest;
  };
  auto any = [](unsigned) { return true; };

  unsigned committed = sumTags.front().second - 2, complete = committed + 1;
  if (isWgmma(*instruction, "commit_group")) {
    writeRegister(committed, DataType::U64, add(get(committed), 1));
    return;
  }
  if (isWgmma(*instruction, "wait_group")) {
    Value awaited = sub(get(committed), operand('n').value);
    writeRegister(complete, DataType::U64,
                  max(get(complete), awaited, /*isSigned=*/true));
    return;
  }
  if (Value tag =
          isMove(*instruction) ? findTag(operand('a'), {}, any) : Value())
    return setTags(operand('d'), tag);

  // `nvcc -G` keeps arrays in local memory, and `ptxas` then waits for each
  // product before it is saved there.
  if (mnemonic() == "st" && hasOperand('b') &&
      (has("local") || space() == ptx::Space::Generic))
    forEachRegister(operand('b'), [&](unsigned index) {
      if (unsigned hidden = sumTags.lookup(index)) {
        Value isSaved = ptx::InSpaceOp::create(*this, ptx::Space::Local,
                                               toGeneric(address('a')));
        writeRegister(hidden, DataType::U64,
                      select(isSaved, i64(0), get(hidden)));
      }
    });

  // A register that only holds a copy may be overwritten at any time.
  Value used;
  for (const Operand &each : instruction->operands)
    if (each.name != 'd')
      used = findTag(each, used, any);
    else if (!isProduct(*instruction))
      used = findTag(each, used, [&](unsigned index) {
        return accumulators.contains(index);
      });
  uint32_t line = instruction->position.line;
  if (used) {
    Value isEarly =
        less(get(complete), shr(used, kGroupBit), /*isSigned=*/true);
    ptx::createProbe(*this, {.kind = abi::Probe::UseSums, .place = line},
                     resize(used, kGroupBit),
                     currentGuard ? bitAnd(currentGuard, isEarly) : isEarly);
  }
  if (isProduct(*instruction))
    setTags(operand('d'), bitOr(shl(add(get(committed), 1), kGroupBit), line));
  else if (hasOperand('d'))
    setTags(operand('d'), i64(0));
}
