//===- LiveRegisters.cpp - The register pressure of PTX -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This works on the syntax and not on the IR, since many programs ask for a
// kernel's registers as they load it, and a cached kernel never needs MLIR.
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Frontend/LiveRegisters.h"
#include "Layout.h"

#include "llvm/ADT/BitVector.h"

using namespace llvm;
using namespace ptxjit;
using ast::Operand;
using Kind = Operand::Kind;

using RegisterVisitor = function_ref<void(const Operand &)>;

static void visitRegisters(const Operand &operand, RegisterVisitor visit) {
  if (operand.is(Kind::Register))
    visit(operand);
  for (const Operand &element : operand.elements)
    visitRegisters(element, visit);
}

/// Visits the registers that `instruction` writes, or those that it reads.
static void visitRegisters(const ast::Instruction &instruction, bool written,
                           RegisterVisitor visit) {
  for (const Operand &operand : instruction.operands) {
    bool isResult =
        instruction.opcode->mnemonic == "call"
            ? operand.is(Kind::List) && &operand == instruction.operands.data()
            : StringRef("dpq").contains(operand.name) &&
                  !operand.is(Kind::Address);
    if (isResult == written)
      visitRegisters(operand, visit);
  }
}

namespace {

/// Backward liveness, by sweeps over one function until nothing changes.
class Pressure {
public:
  explicit Pressure(const ast::Function &function);

  uint32_t peak = 0;
  uint32_t acrossCalls = 0;

private:
  void weighRegisters();
  bool isConstant(const Operand &operand) const;
  SmallVector<uint32_t> getTargets(const ast::Instruction &instruction) const;
  void stepOverBranch(const ast::Instruction &instruction);
  void stepOver(const ast::Instruction &instruction);
  void setLive(uint32_t index, bool isLive);
  bool sweep();

  const ast::Function &function;
  /// For each register.
  std::vector<uint32_t> writeCounts, words;
  /// What is live in front of each instruction that a branch goes to.
  DenseMap<uint32_t, BitVector> liveAtTargets;
  BitVector live;
  uint32_t liveWords = 0;
};

} // namespace

Pressure::Pressure(const ast::Function &function)
    : function(function), writeCounts(function.registerCount),
      words(function.registerCount), live(function.registerCount) {
  weighRegisters();
  for (const ast::Instruction &instruction : function.body)
    for (uint32_t target : getTargets(instruction))
      liveAtTargets.try_emplace(target, function.registerCount);
  while (sweep()) {
  }
}

bool Pressure::isConstant(const Operand &operand) const {
  if (operand.is(Kind::Register))
    return words[operand.index] == 0;
  const auto *variable = dyn_cast_if_present<ast::Variable>(operand.symbol);
  return !operand.is(Kind::Special) &&
         (!variable || variable->space != ast::Space::CallParam) &&
         all_of(operand.elements,
                [&](const Operand &element) { return isConstant(element); });
}

void Pressure::weighRegisters() {
  for (const ast::Instruction &instruction : function.body)
    visitRegisters(instruction, /*written=*/true, [&](const Operand &operand) {
      ++writeCounts[operand.index];
      words[operand.index] =
          divideCeil(operand.declaredType.bytes(), sizeof(uint32_t));
    });
  for (const ast::Instruction &instruction : function.body) {
    StringRef mnemonic = instruction.opcode->mnemonic;
    bool copies = mnemonic == "mov" || mnemonic == "cvta" ||
                  (mnemonic == "ld" && instruction.opcode->has("param"));
    if (!copies || !isConstant(instruction.operands.back()))
      continue;
    visitRegisters(instruction, /*written=*/true, [&](const Operand &operand) {
      if (writeCounts[operand.index] == 1)
        words[operand.index] = 0;
    });
  }
}

SmallVector<uint32_t>
Pressure::getTargets(const ast::Instruction &instruction) const {
  SmallVector<uint32_t> targets;
  for (const Operand &operand : instruction.operands) {
    if (operand.is(Kind::Label))
      targets.push_back(function.labels[operand.index].instruction);
    if (operand.is(Kind::BranchTargets))
      for (uint32_t label : function.labels[operand.index].targets)
        targets.push_back(function.labels[label].instruction);
  }
  return targets;
}

void Pressure::setLive(uint32_t index, bool isLive) {
  if (live[index] != isLive)
    liveWords = isLive ? liveWords + words[index] : liveWords - words[index];
  live[index] = isLive;
}

void Pressure::stepOverBranch(const ast::Instruction &instruction) {
  if (!instruction.guard) {
    live.reset();
    liveWords = 0;
  }
  for (uint32_t target : getTargets(instruction))
    for (unsigned index : liveAtTargets[target].set_bits())
      setLive(index, true);
}

void Pressure::stepOver(const ast::Instruction &instruction) {
  StringRef mnemonic = instruction.opcode->mnemonic;
  if (is_contained<StringRef>({"bra", "brx", "ret", "exit"}, mnemonic))
    stepOverBranch(instruction);
  // A guarded write keeps the old value, if there can be one.
  visitRegisters(instruction, /*written=*/true, [&](const Operand &operand) {
    if (!instruction.guard || writeCounts[operand.index] == 1)
      setLive(operand.index, false);
  });
  if (mnemonic == "call")
    acrossCalls = std::max(acrossCalls, liveWords);
  visitRegisters(instruction, /*written=*/false,
                 [&](const Operand &operand) { setLive(operand.index, true); });
  peak = std::max(peak, liveWords);
}

bool Pressure::sweep() {
  bool changed = false;
  live.reset();
  liveWords = 0;
  for (uint32_t index = function.body.size(); index-- > 0;) {
    stepOver(function.body[index]);
    auto target = liveAtTargets.find(index);
    if (target != liveAtTargets.end() && target->second != live) {
      target->second = live;
      changed = true;
    }
  }
  return changed;
}

uint32_t ptxjit::countLiveRegisters(const ParsedModule &module,
                                    const KernelInfo &kernel) {
  const auto &entry =
      *cast<ast::Function>(module.syntax->symbols.lookup(kernel.name));
  // Deeper calls save their callers' registers on the stack.
  uint32_t inCallees = 0;
  KernelScope scope(*module.syntax, entry);
  for (const ast::Symbol *symbol : drop_begin(scope.reached))
    if (const auto *callee = dyn_cast<ast::Function>(symbol))
      inCallees = std::max(inCallees, Pressure(*callee).peak);
  Pressure own(entry);
  return std::max(own.peak, own.acrossCalls + inCallees);
}
