//===- EmitProbes.cpp - Report instructions to the runtime ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Only the importer sees the instructions as they were written: a `mov` leaves
// no op, and a guard may leave a branch.
//
//===----------------------------------------------------------------------===//

#include "Emitter.h"
#include "KernelImporter.h"

#include "ptxjit/Dialect/PTX/Utils/Probes.h"

using namespace mlir;
using namespace ptxjit;

static bool transfersControl(const ast::Instruction &instruction) {
  return llvm::is_contained<StringRef>({"bra", "brx", "call", "ret", "exit"},
                                       instruction.opcode->mnemonic);
}

/// Listing.h numbers things function by function. This adds up `count` for
/// those in front of `end`, or for all if that is null.
static uint32_t sumBefore(const ast::Module &module, const ast::Function *end,
                          function_ref<size_t(const ast::Function &)> count) {
  uint32_t sum = 0;
  for (const ast::Function &function : module.functions) {
    if (&function == end)
      break;
    sum += count(function);
  }
  return sum;
}

void Emitter::emitProbes(unsigned index) {
  // This keeps a run's size within its field.
  constexpr unsigned kLongestRun = 128;
  auto startsRun = [&](unsigned at) {
    return at % kLongestRun == 0 || at == syntax.body.size() ||
           blocks.contains(at) || transfersControl(syntax.body[at - 1]);
  };
  if (startsRun(index)) {
    abi::ProbeSite run{.kind = abi::Probe::Run, .size = 1};
    while (!startsRun(index + run.size))
      ++run.size;
    run.place = index + sumBefore(module(), &syntax, [](auto &function) {
                  return function.body.size();
                });
    ptx::createProbe(*this, run);
  }

  Value way = transfersControl(*instruction) ? currentGuard : nullptr;
  if (mnemonic() == "brx") {
    Value entry = read('a');
    way = way ? select(way, entry, i32(-1)) : entry;
  }
  if (way)
    ptx::createProbe(
        *this,
        {.kind = abi::Probe::Branch, .place = instruction->position.line}, way);
}

void Emitter::noteForRaces(abi::Probe kind, ValueRange rows) {
  if (importer.getOptions().tracksCopies)
    ptx::createProbe(*this, {.kind = kind, .place = instruction->position.line},
                     rows, currentGuard);
}

void Emitter::noteForRaces(abi::Probe kind, Address address) {
  if (importer.getOptions().tracksCopies)
    noteForRaces(kind, toGeneric(address));
}

static size_t countRegisters(const ast::Function &function) {
  return function.registerCount;
}

void Emitter::emitDebugStep() {
  ptx::HostCallOp::create(
      *this, abi::kStepFunction,
      ValueRange(i64(sumBefore(module(), nullptr, countRegisters))),
      /*guard=*/nullptr);
}

void Emitter::emitDebugWrite(unsigned index, Value value) {
  if (index >= syntax.registerCount)
    return;
  index += sumBefore(module(), &syntax, countRegisters);
  ptx::HostCallOp::create(*this, abi::kSetFunction,
                          ValueRange{i64(index), resize(bits(value), 64)},
                          /*guard=*/nullptr);
}
