//===- Thread.cpp - One thread, run until it waits ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Thread.h"
#include "Arithmetic.h"

#include <algorithm>

using namespace reference;

static constexpr Value kZero = {0, true};

std::vector<Object> reference::createVariables(const Program &program,
                                               Space space) {
  std::vector<Object> objects;
  objects.reserve(program.variables.size());
  for (const Variable &variable : program.variables)
    objects.emplace_back(variable.space == space ? variable.bytes : 0);
  return objects;
}

void Thread::start(const std::array<uint32_t, kSpecials> &specials) {
  const Function &kernel = machine.program.functions.back();
  frames.resize(1);
  Frame &frame = frames.front();
  frame.function = &kernel;
  frame.next = 0;
  frame.registers = kernel.registers;
  for (size_t i = 0; i < specials.size(); ++i)
    frame.registers[i] = {specials[i], true};
  for (size_t i = 0; i < kernel.params.size(); ++i)
    frame.registers[kernel.params[i]] = machine.arguments.at(i);
  locals = createVariables(machine.program, Space::Local);
  groups = 0;
  state = Running;
}

uint64_t Thread::require(size_t index) {
  if (!(*this)[index].defined)
    throw Invalid("an operand is undefined");
  return (*this)[index].bits;
}

/// Takes the rank out of `address`.
std::vector<Object> &Thread::getShared(uint64_t &address) {
  uint64_t tag = address % (1 << kObjectBits) >> kRankBits;
  address -= tag << kRankBits;
  uint64_t rank = tag ? tag - 1 : accessor.rank;
  if (rank >= machine.shared.size())
    throw Invalid("an access out of bounds");
  SharedMemory &memory = machine.shared[rank];
  if (rank != accessor.rank) {
    if (!accessor.waits)
      throw Invalid("a block may not have started");
    memory.waitsDue = std::max(memory.waitsDue, accessor.arrivals + 1);
  }
  return memory.variables;
}

Thread::Place Thread::locate(size_t index, Space space, unsigned alignment) {
  uint64_t address = require(index) + current->offsets[index];
  if (space == Space::Generic || space == Space::Global) {
    Space found = Space::Generic;
    for (Space candidate : {Space::Global, Space::Shared, Space::Local})
      if (address - getWindow(candidate) <= UINT32_MAX)
        found = candidate;
    if (found == Space::Generic || (space != Space::Generic && space != found))
      throw Invalid("an access out of bounds");
    space = found;
  }
  address = uint32_t(address - machine.skew);
  std::vector<Object> &objects = space == Space::Global   ? machine.buffers
                                 : space == Space::Shared ? getShared(address)
                                                          : locals;
  uint64_t number = (address >> kObjectBits) - 1;
  if (number >= objects.size())
    throw Invalid("an access out of bounds");
  if (address % alignment) {
    // A compiler may remove any other access, and its fault with it.
    if (current->op != Op::Store || space != Space::Global)
      throw Invalid("a misaligned access");
    machine.isMisaligned = true;
  }
  return {&objects[number], address % (1 << kObjectBits)};
}

void Thread::accessMemory(const Instruction &inst) {
  size_t count = inst.operands.size() - 1;
  unsigned size = inst.type.bits / 8;
  auto [object, offset] =
      locate(inst.op == Op::Load ? count : 0, inst.space, size * count);
  if (inst.mode == Mode::ReadOnly)
    object->requireReadOnly();
  for (size_t i = 0; i < count; ++i, offset += size) {
    if (inst.op == Op::Store) {
      object->store(accessor, offset, size, (*this)[i + 1]);
    } else {
      Value value = object->load(accessor, offset, size);
      (*this)[i] = {inst.type.extend(value.bits), value.defined};
    }
  }
}

void Thread::update(const Instruction &inst) {
  size_t first = inst.op == Op::Atom ? 1 : 0;
  unsigned size = inst.type.bits / 8;
  auto [object, offset] = locate(first, inst.space, size);
  Value old = object->loadForUpdate(offset, size);
  Value last = inst.combine == Op::Cas ? (*this)[first + 2] : kZero;
  object->store(accessor, offset, size,
                compute(inst.combine, inst, {old, (*this)[first + 1], last},
                        machine.skew),
                inst.combine);
  if (inst.op == Op::Atom)
    (*this)[0] = old;
}

Mbarrier &Thread::getMbarrier(size_t index) {
  auto [object, offset] = locate(index, Space::Shared, 8);
  auto found = machine.mbarriers.find({object, offset});
  if (found == machine.mbarriers.end() ||
      !object->load(accessor, offset, 8).defined)
    throw Invalid("an mbarrier may not have been initialized");
  return found->second;
}

/// The operands are `target, source, bytes`, and an mbarrier for a target in
/// shared memory. The copy counts as the thread's own accesses.
void Thread::copyInBulk(Space to, Space from) {
  Place target = locate(0, to, 16), source = locate(1, from, 16);
  uint32_t bytes = require(2);
  if (bytes % 16)
    throw Invalid("a misaligned access");
  for (uint32_t at = 0; at < bytes; at += 8)
    target.object->store(accessor, target.offset + at, 8,
                         source.object->load(accessor, source.offset + at, 8));
  if (to == Space::Shared)
    getMbarrier(3).update(accessor, 0, -int64_t(bytes));
}

void Thread::startCopy() {
  unsigned size = require(2);
  uint32_t available = current->operands.size() > 3 ? require(3) : size;
  if (available > size)
    throw Invalid("a copy reads more than it writes");
  Place target = locate(0, Space::Shared, size);
  Place source = locate(1, Space::Global, size);
  source.object->requireReadOnly();
  for (unsigned at = 0; at < size; at += 4, target.offset += 4) {
    Value word = kZero;
    for (unsigned byte = at; byte < std::min(at + 4, available); ++byte)
      word.bits |= source.object->load(accessor, source.offset + byte, 1).bits
                   << 8 * (byte - at);
    target.object->startCopy(accessor, target.offset, 4);
    copies.push_back({target, word, groups});
  }
}

void Thread::finishCopies(int64_t groupsBefore) {
  for (; !copies.empty() && copies[0].group < groupsBefore; copies.pop_front())
    copies[0].target.object->store(accessor, copies[0].target.offset, 4,
                                   copies[0].value);
}

/// The operands are the result, the function and the arguments.
void Thread::call() {
  constexpr size_t kMaxDepth = 16;
  if (frames.size() == kMaxDepth)
    throw Invalid("calls nest too deeply");
  const Function &callee = machine.program.functions.at(require(1));
  Frame frame{&callee, 0, callee.registers};
  std::copy_n(frames.back().registers.begin(), kSpecials,
              frame.registers.begin());
  for (size_t i = 1; i < callee.params.size(); ++i)
    frame.registers[callee.params[i]] = (*this)[i + 1];
  frames.push_back(std::move(frame));
}

void Thread::leave() {
  Value result = frames.back().registers[frames.back().function->params.at(0)];
  frames.pop_back();
  current = &frames.back().function->code[frames.back().next - 1];
  (*this)[0] = result;
}

const Instruction *Thread::runUnchecked() {
  while (--machine.fuel > 0) {
    Frame &frame = frames.back();
    const Instruction &inst = *(current = &frame.function->code[frame.next++]);
    if (inst.guard >= 0) {
      Value guard = frame.registers[inst.guard];
      if (!guard.defined)
        throw Invalid("a guard is undefined");
      if (bool(guard.bits) != inst.guardWants)
        continue;
    }
    switch (inst.op) {
    case Op::Cvta: {
      uint64_t window = inst.space == Space::Global ? 0 : getWindow(inst.space);
      Value address = (*this)[1];
      address.bits += inst.mode == Mode::To ? -window : window;
      (*this)[0] = address;
      break;
    }
    case Op::IsSpace:
      (*this)[0] = {require(1) - getWindow(inst.space) <= UINT32_MAX, true};
      break;
    case Op::Load:
    case Op::Store:
      accessMemory(inst);
      break;
    case Op::Atom:
    case Op::Red:
      update(inst);
      break;
    case Op::Copy:
      startCopy();
      break;
    case Op::Commit:
      ++groups;
      break;
    case Op::WaitGroup:
      finishCopies(int64_t(groups) - int64_t(require(0)));
      break;
    case Op::WaitAll:
      finishCopies(++groups);
      break;
    case Op::Map: {
      constexpr uint64_t kTag = (1 << kObjectBits) - (1 << kRankBits);
      (*this)[0] = {
          (require(1) & ~kTag) | ((require(2) + 1) << kRankBits & kTag), true};
      break;
    }
    case Op::BulkLoad:
      copyInBulk(Space::Shared, Space::Global);
      break;
    case Op::BulkStore:
      copyInBulk(Space::Global, Space::Shared);
      break;
    case Op::BulkForward:
      copyInBulk(Space::Shared, Space::Shared);
      break;
    case Op::MbarrierInit: {
      auto [object, offset] = locate(0, Space::Shared, 8);
      object->store(accessor, offset, 8, kZero);
      machine.mbarriers.insert_or_assign({object, offset},
                                         Mbarrier(uint32_t(require(1))));
      break;
    }
    case Op::MbarrierArrive: // `_, mbarrier`, and bytes for `expect_tx`
      getMbarrier(1).update(
          accessor, 1, inst.operands.size() > 2 ? uint32_t(require(2)) : 0);
      break;
    case Op::MbarrierWait: {
      // Such a test may be put off until it succeeds.
      const Instruction &next = frame.function->code[frame.next];
      if (next.op != Op::Bra || next.target != frame.next - 1 ||
          next.guard != int(inst.operands[0]) || next.guardWants)
        throw Invalid("an mbarrier is not tested in a loop");
      return &inst;
    }
    case Op::ClusterArrive:
      if (accessor.arrivals++ != accessor.waits)
        throw Invalid("a thread arrives twice");
      break;
    case Op::Fence:
      break;
    case Op::Bra:
      frame.next = inst.target;
      break;
    case Op::Call:
      call();
      break;
    case Op::Ret:
    case Op::Exit:
      if (inst.op == Op::Ret && frames.size() > 1) {
        leave();
        break;
      }
      if (!copies.empty())
        throw Invalid("a thread exits before its copies end");
      return nullptr;
    default:
      if (inst.op >= Op::Barrier)
        return &inst;
      std::array in = {kZero, kZero, kZero};
      for (size_t i = 1; i < inst.operands.size(); ++i)
        in.at(i - 1) = frame.registers[inst.operands[i]];
      (*this)[0] = compute(inst.op, inst, in, machine.skew);
    }
  }
  throw Invalid("the launch takes too long");
}

const Instruction *Thread::run() {
  try {
    return runUnchecked();
  } catch (const Invalid &error) {
    throw Invalid("line " + std::to_string(current->line) + ": " +
                  error.what());
  }
}
