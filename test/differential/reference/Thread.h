//===- Thread.h - One thread, run until it waits --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_TEST_DIFFERENTIAL_THREAD_H
#define PTXJIT_TEST_DIFFERENTIAL_THREAD_H

#include "Mbarrier.h"

#include <deque>
#include <map>

namespace reference {

/// The shared memory of a block.
struct SharedMemory {
  /// By the variable's number.
  std::vector<Object> variables;
  /// The barriers of the cluster that the block must wait for, so that it
  /// outlasts the accesses of other blocks.
  uint32_t waitsDue = 0;
};

/// What the threads of a launch have in common.
struct Machine {
  Program program;
  /// Differs between the two runs of a launch. It moves each object, and goes
  /// into each NaN.
  uint64_t skew = 0;
  std::vector<Value> arguments;
  std::vector<Object> buffers;
  /// By rank, for the cluster that is running.
  std::vector<SharedMemory> shared;
  std::map<std::pair<Object *, uint64_t>, Mbarrier> mbarriers;
  /// The instructions that may still run.
  int64_t fuel = 0;
  /// Whether the launch must fault. It goes on, to see how large buffers are.
  bool isMisaligned = false;
};

/// The generic address at which a space starts.
inline uint64_t getWindow(Space space) { return uint64_t(space) << 40; }

/// Fresh memory for the variables in `space`; the others are empty.
std::vector<Object> createVariables(const Program &program, Space space);

class Thread {
public:
  explicit Thread(Machine &machine) : machine(machine) {}

  /// Goes to the start of the kernel.
  void start(const std::array<uint32_t, kSpecials> &specials);
  /// Returns the instruction that the thread waits at, or null once it exits.
  const Instruction *run();

  /// An operand of the instruction that it waits at.
  Value &operator[](size_t index) {
    return frames.back().registers[current->operands.at(index)];
  }
  /// The same, where it must be defined.
  uint64_t require(size_t index);
  const Instruction &getInstruction() const { return *current; }
  /// The mbarrier that an operand points at.
  Mbarrier &getMbarrier(size_t index);

  Accessor accessor;
  /// A held thread waits for more than its warp.
  enum State : uint8_t { Running, Held, Exited } state = Running;

private:
  struct Frame {
    const Function *function = nullptr;
    size_t next = 0;
    std::vector<Value> registers;
  };
  struct Place {
    Object *object;
    uint64_t offset;
  };
  /// One word of a `cp.async` that has not been waited for.
  struct Copy {
    Place target;
    Value value;
    unsigned group;
  };

  const Instruction *runUnchecked();
  Place locate(size_t index, Space space, unsigned alignment);
  void accessMemory(const Instruction &inst);
  void update(const Instruction &inst);
  std::vector<Object> &getShared(uint64_t &address);
  void copyInBulk(Space to, Space from);
  void startCopy();
  void finishCopies(int64_t groupsBefore);
  void call();
  void leave();

  Machine &machine;
  std::vector<Frame> frames;
  const Instruction *current = nullptr;
  std::vector<Object> locals;
  std::deque<Copy> copies;
  unsigned groups = 0;
};

} // namespace reference

#endif // PTXJIT_TEST_DIFFERENTIAL_THREAD_H
