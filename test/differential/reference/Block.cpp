//===- Block.cpp - Threads that wait for each other -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Block.h"
#include "Arithmetic.h"

#include <algorithm>
#include <bit>

using namespace reference;

template <typename Fn>
static void forEachLane(uint32_t mask, Fn visit) {
  for (; mask; mask &= mask - 1)
    visit(unsigned(std::countr_zero(mask)));
}

namespace {

class Warp {
public:
  explicit Warp(std::span<Thread> lanes)
      : lanes(lanes), present(~0U >> (kWarpSize - lanes.size())),
        live(present) {}

  /// Runs until each lane has exited or is at a barrier, and adds the latter to
  /// `arrived`.
  void run(bool backwards, std::vector<Thread *> &arrived);

private:
  uint32_t getMask(unsigned lane) {
    return lanes[lane].require(lanes[lane].getInstruction().operands.size() -
                               1);
  }
  void tryRelease(unsigned lane);
  void synchronize(uint32_t mask);
  Value shuffle(unsigned lane, uint32_t members);
  Value combine(unsigned lane, uint32_t members);

  std::span<Thread> lanes;
  uint32_t present, live;
  uint32_t ready = 0;
  /// The lanes at a warp operation.
  uint32_t waiting = 0;
};

} // namespace

/// A lane that has exited counts as having arrived.
void Warp::synchronize(uint32_t mask) {
  std::array<uint32_t, kWarpSize> clocks = {};
  forEachLane(mask & present, [&](unsigned lane) {
    auto &own = lanes[lane].accessor.clocks;
    ++own[lane];
    for (unsigned i = 0; i < kWarpSize; ++i)
      clocks[i] = std::max(clocks[i], own[i]);
  });
  forEachLane(mask & live,
              [&](unsigned lane) { lanes[lane].accessor.clocks = clocks; });
}

/// The operands are `result|inRange, value, distance, bounds, mask`.
Value Warp::shuffle(unsigned lane, uint32_t members) {
  Thread &thread = lanes[lane];
  Mode mode = thread.getInstruction().mode;
  int self = int(lane), distance = int(thread.require(3) & 31);
  int segment = int(thread.require(4) >> 8 & 31);
  int bound = (self & segment) | (int(thread.require(4) & 31) & ~segment);
  int source = mode == Mode::Up     ? self - distance
               : mode == Mode::Down ? self + distance
               : mode == Mode::Bfly ? self ^ distance
                                    : (self & segment) | (distance & ~segment);
  bool inRange = mode == Mode::Up ? source >= bound : source <= bound;
  thread[1] = {inRange, true};
  source = inRange ? source : self;
  return members >> source & 1 ? lanes[source][2] : Value();
}

/// The operands are `result, value, mask`.
Value Warp::combine(unsigned lane, uint32_t members) {
  const Instruction &inst = lanes[lane].getInstruction();
  Value total = lanes[lane][1];
  uint32_t votes = 0;
  forEachLane(members, [&](unsigned other) {
    uint64_t value = lanes[other].require(1);
    if (inst.op == Op::Redux && other != lane)
      total = compute(inst.combine, inst, {total, {value, true}, {0, true}}, 0);
    else if (inst.op == Op::Match ? !inst.type.extend(value ^ total.bits)
                                  : value)
      votes |= 1U << other;
  });
  if (inst.op == Op::Redux)
    return total;
  if (inst.op == Op::Match || inst.mode == Mode::Ballot)
    return {votes, true};
  bool all = votes == members, any = votes != 0;
  return {inst.mode == Mode::All   ? all
          : inst.mode == Mode::Any ? any
                                   : all || !any,
          true};
}

void Warp::tryRelease(unsigned lane) {
  uint32_t mask = getMask(lane), members = mask & live;
  if (!(mask >> lane & 1))
    throw Invalid("a lane is not in its own mask");
  if (members & ~waiting)
    return;
  const Instruction &inst = lanes[lane].getInstruction();
  bool agree = true;
  forEachLane(members, [&](unsigned other) {
    const Instruction &theirs = lanes[other].getInstruction();
    agree &= getMask(other) == mask &&
             (&theirs == &inst ||
              (inst.op == Op::WarpSync && theirs.op == Op::WarpSync));
  });
  if (!agree)
    return;
  waiting &= ~members;
  ready |= members;
  if (inst.op == Op::WarpSync)
    return synchronize(mask);
  std::array<Value, kWarpSize> results;
  forEachLane(members, [&](unsigned member) {
    results[member] = inst.op == Op::Shfl ? shuffle(member, members)
                                          : combine(member, members);
  });
  forEachLane(members,
              [&](unsigned member) { lanes[member][0] = results[member]; });
}

void Warp::run(bool backwards, std::vector<Thread *> &arrived) {
  for (ready = live; ready;) {
    unsigned lane =
        backwards ? std::bit_width(ready) - 1 : std::countr_zero(ready);
    ready &= ~(1U << lane);
    const Instruction *wait = lanes[lane].run();
    if (!wait) {
      live &= ~(1U << lane);
      forEachLane(waiting, [&](unsigned other) {
        if (waiting >> other & 1)
          tryRelease(other);
      });
    } else if (wait->op == Op::Barrier) {
      arrived.push_back(&lanes[lane]);
    } else {
      waiting |= 1U << lane;
      tryRelease(lane);
    }
  }
  if (waiting)
    throw Invalid("a warp deadlocks");
}

/// The operands are `barrier`, or for a reduction `result, barrier, vote`.
static void passBarrier(std::span<Thread *> threads) {
  const Instruction &inst = threads[0]->getInstruction();
  bool reduces = inst.combine != Op::None;
  size_t votes = 0;
  for (Thread *thread : threads) {
    const Instruction &own = thread->getInstruction();
    if (&own != &inst &&
        (own.mode == Mode::Aligned || inst.mode == Mode::Aligned || reduces ||
         own.combine != Op::None ||
         thread->require(0) != threads[0]->require(0)))
      throw Invalid("threads wait at different barriers");
    votes += reduces && thread->require(2);
    ++thread->accessor.epoch;
  }
  if (!reduces)
    return;
  for (Thread *thread : threads)
    (*thread)[0] = {inst.combine == Op::Popc  ? votes
                    : inst.combine == Op::And ? votes == threads.size()
                                              : votes != 0,
                    true};
}

void reference::runBlock(std::span<Thread> threads, bool backwards) {
  std::vector<Warp> warps;
  for (size_t first = 0; first < threads.size(); first += kWarpSize)
    warps.emplace_back(threads.subspan(
        first, std::min<size_t>(kWarpSize, threads.size() - first)));
  if (backwards)
    std::ranges::reverse(warps);
  while (true) {
    std::vector<Thread *> arrived;
    for (Warp &warp : warps)
      warp.run(backwards, arrived);
    if (arrived.empty())
      return;
    passBarrier(arrived);
  }
}
