//===- Block.cpp - Threads that wait for each other -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Block.h"
#include "Arithmetic.h"
#include "Products.h"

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

  /// Runs until each lane has exited or waits.
  void run(bool backwards);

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

void Warp::run(bool backwards) {
  forEachLane(live & ~waiting, [&](unsigned lane) {
    ready |= uint32_t(lanes[lane].state == Thread::Running) << lane;
  });
  while (ready) {
    unsigned lane =
        backwards ? std::bit_width(ready) - 1 : std::countr_zero(ready);
    ready &= ~(1U << lane);
    const Instruction *wait = lanes[lane].run();
    if (!wait) {
      lanes[lane].state = Thread::Exited;
      live &= ~(1U << lane);
      forEachLane(waiting, [&](unsigned other) {
        if (waiting >> other & 1)
          tryRelease(other);
      });
    } else if (wait->op < Op::WarpSync) {
      lanes[lane].state = Thread::Held;
    } else {
      waiting |= 1U << lane;
      tryRelease(lane);
    }
  }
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

static bool isHeldAt(const Thread &thread, Op op) {
  return thread.state == Thread::Held && thread.getInstruction().op == op;
}

namespace {

class Block {
public:
  Block(Machine &machine, std::span<Thread> threads, bool backwards);

  /// Runs until the block has ended or needs another. `arrivals` is how often
  /// the whole cluster has arrived. Returns whether any wait ended.
  bool run(uint32_t arrivals);

private:
  void release(Thread &thread) {
    thread.state = Thread::Running;
    ++released;
  }
  void passBarriers();
  void passProducts();
  void passLoneWaits(uint32_t arrivals);

  Machine &machine;
  std::span<Thread> threads;
  bool backwards;
  std::vector<Warp> warps;
  size_t released = 0;
};

} // namespace

Block::Block(Machine &machine, std::span<Thread> threads, bool backwards)
    : machine(machine), threads(threads), backwards(backwards) {
  for (size_t first = 0; first < threads.size(); first += kWarpSize)
    warps.emplace_back(threads.subspan(
        first, std::min<size_t>(kWarpSize, threads.size() - first)));
  if (backwards)
    std::ranges::reverse(warps);
}

void Block::passBarriers() {
  std::vector<Thread *> arrived;
  // By number and count.
  std::map<std::pair<uint64_t, uint64_t>, std::vector<Thread *>> teams;
  size_t live = 0;
  for (Thread &thread : threads) {
    live += thread.state != Thread::Exited;
    if (isHeldAt(thread, Op::Barrier))
      arrived.push_back(&thread);
    else if (isHeldAt(thread, Op::CountedBarrier))
      teams[{thread.require(0), thread.require(1)}].push_back(&thread);
  }
  if (live && arrived.size() == live) {
    passBarrier(arrived);
    for (Thread *thread : arrived)
      release(*thread);
  }
  for (auto &[barrier, team] : teams) {
    if (team.size() > barrier.second)
      throw Invalid("a barrier has too many arrivals");
    if (team.size() < barrier.second)
      continue;
    Signals signals;
    for (Thread *thread : team)
      thread->accessor.signal(signals);
    for (Thread *thread : team) {
      thread->accessor.known = signals;
      release(*thread);
    }
  }
}

void Block::passProducts() {
  for (size_t first = 0; first + kWarpgroupSize <= threads.size();
       first += kWarpgroupSize) {
    std::span<Thread> group = threads.subspan(first, kWarpgroupSize);
    if (!std::ranges::all_of(group, [&](const Thread &thread) {
          return isHeldAt(thread, Op::Wgmma) &&
                 &thread.getInstruction() == &group[0].getInstruction();
        }))
      continue;
    multiply(machine, group);
    for (Thread &thread : group)
      release(thread);
  }
}

void Block::passLoneWaits(uint32_t arrivals) {
  for (Thread &thread : threads) {
    if (isHeldAt(thread, Op::ClusterWait) && thread.accessor.waits < arrivals) {
      ++thread.accessor.waits;
      release(thread);
    } else if (isHeldAt(thread, Op::MbarrierWait) &&
               thread.getMbarrier(1).test(thread.accessor,
                                          uint32_t(thread.require(2)))) {
      thread[0] = {1, true};
      release(thread);
    }
  }
}

bool Block::run(uint32_t arrivals) {
  size_t atFirst = released, before = 0;
  do {
    before = released;
    for (Warp &warp : warps)
      warp.run(backwards);
    passBarriers();
    passProducts();
    passLoneWaits(arrivals);
  } while (released != before);
  return released != atFirst;
}

/// The barriers of the cluster at which all threads that are left have arrived.
static uint32_t countArrivals(std::span<Thread> threads) {
  uint32_t least = UINT32_MAX;
  for (const Thread &thread : threads)
    if (thread.state != Thread::Exited)
      least = std::min(least, thread.accessor.arrivals);
  return least;
}

void reference::runCluster(Machine &machine, std::span<Thread> threads,
                           bool backwards) {
  size_t ranks = machine.shared.size(), size = threads.size() / ranks;
  std::vector<Block> blocks;
  for (size_t i = 0; i < ranks; ++i)
    blocks.emplace_back(
        machine, threads.subspan((backwards ? ranks - 1 - i : i) * size, size),
        backwards);
  for (Block &block : blocks)
    block.run(0);
  while (countArrivals(threads) != UINT32_MAX) {
    bool advanced = false;
    for (Block &block : blocks)
      advanced |= block.run(countArrivals(threads));
    if (!advanced)
      throw Invalid("threads deadlock");
  }
  for (size_t rank = 0; rank < ranks; ++rank)
    if (std::ranges::all_of(
            threads.subspan(rank * size, size), [&](const Thread &thread) {
              return thread.accessor.waits < machine.shared[rank].waitsDue;
            }))
      throw Invalid("a block may exit while another uses its memory");
}
