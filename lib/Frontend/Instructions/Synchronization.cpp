//===- Synchronization.cpp - Barriers and warp operations -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Frontend/Import/Emitter.h"

#include "ptxjit/ABI/Barriers.h"

using namespace mlir;
using namespace ptxjit;

/// Returns how many threads came with `vote` true, if there is one.
static Value createBarrier(Emitter &e, Value vote) {
  Value id = e.bitAnd(e.read('a'), abi::kBarrierCount - 1);
  Value count = e.readOptional('b');
  return ptx::BarrierOp::create(e, vote ? e.getI32Type() : Type(), id, count,
                                vote, e.has("arrive"))
      .getVotes();
}

static void emitBarrier(Emitter &e) { createBarrier(e, nullptr); }

static void emitBarrierReduction(Emitter &e) {
  Value vote = e.read('c');
  if (e.has("popc"))
    e.write('d', createBarrier(e, vote));
  else if (e.has("or"))
    e.write('p', e.ne(createBarrier(e, vote), 0));
  else
    e.write('p', e.eq(createBarrier(e, e.bitNot(vote)), 0));
}

static std::string checkBarrier(const ast::Instruction &instruction,
                                const ast::Module & /*module*/) {
  if (instruction.findConstant('a').value_or(0) >= abi::kBarrierCount)
    return "barriers are numbered from 0 to " +
           std::to_string(abi::kBarrierCount - 1);
  if (instruction.findConstant('b').value_or(0) % abi::kWarpSize)
    return "a barrier's thread count must be a multiple of " +
           std::to_string(abi::kWarpSize);
  return {};
}

static Value activeLanes(Emitter &e) {
  return ptx::ActiveMaskOp::create(e, nullptr);
}

/// The old forms without `.sync` involve whichever lanes are active.
static Value readMembers(Emitter &e) {
  return e.hasOperand('m') ? e.read('m') : activeLanes(e);
}

static Value ballot(Emitter &e, Value members, Value predicate) {
  return ptx::VoteOp::create(e, members, predicate, nullptr);
}

/// The members that have not exited.
static Value presentLanes(Emitter &e, Value members) {
  return ballot(e, members, e.i1(true));
}

static void emitActiveMask(Emitter &e) { e.write('d', activeLanes(e)); }

static void emitWarpSync(Emitter &e) {
  ptx::WarpSyncOp::create(e, e.read('m'), nullptr);
}

static void emitShuffle(Emitter &e) {
  constexpr unsigned kLastLane = abi::kWarpSize - 1;
  Value lane = ptx::LaneIdOp::create(e);
  Value b = e.bitAnd(e.read('b'), kLastLane);
  Value c = e.read('c');
  Value segment = e.bitAnd(e.shr(c, 8), kLastLane);
  Value within = e.bitXor(segment, kLastLane);
  Value first = e.bitAnd(lane, segment);
  Value bound = e.bitOr(e.bitAnd(c, within), first);

  Value source;
  if (e.has("up"))
    source = e.sub(lane, b);
  else if (e.has("down"))
    source = e.add(lane, b);
  else
    source =
        e.has("bfly") ? e.bitXor(lane, b) : e.bitOr(e.bitAnd(b, within), first);
  Value valid = e.i1(true);
  if (e.has("up") || e.has("down") || Emitter::asConstant(bound) != kLastLane)
    valid = e.compare(e.has("up") ? Emitter::Predicate::sge
                                  : Emitter::Predicate::sle,
                      source, bound);
  source = e.select(valid, source, lane);

  Value members = readMembers(e);
  e.write('d',
          ptx::ShuffleOp::create(e, members, e.read('a'), source, nullptr));
  e.write('p', valid);
}

static void emitVote(Emitter &e) {
  Value members = readMembers(e);
  Value a = e.read('a');
  auto none = [&](Value predicate) {
    return e.eq(ballot(e, members, predicate), 0);
  };
  if (e.has("ballot")) {
    e.write('d', ballot(e, members, a));
  } else if (e.has("any")) {
    e.write('d', e.ne(ballot(e, members, a), 0));
  } else {
    Value all = none(e.bitNot(a));
    e.write('d', e.has("all") ? all : e.bitOr(all, none(a)));
  }
}

static void emitMatch(Emitter &e) {
  Value members = e.read('m');
  Value same = ptx::MatchOp::create(e, members, e.read('a'), nullptr);
  if (e.has("all")) {
    Value all = e.eq(same, presentLanes(e, members));
    same = e.select(all, same, 0);
    e.write('p', all);
  }
  e.write('d', same);
}

static void emitReduce(Emitter &e) {
  Value members = e.read('m');
  e.write('d', ptx::ReduceOp::create(
                   e, members, e.findEnumerator<ptx::ReduceKind>().value(),
                   e.read('a'), nullptr));
}

/// Reduces integers that have the order of the floats. A NaN becomes the one
/// that wins or, without `.NaN`, the one that loses.
static void emitFloatReduce(Emitter &e) {
  // This is its own inverse.
  auto reorder = [&](Value bits) {
    return e.bitXor(bits, e.shr(e.shr(bits, 31, /*isSigned=*/true), 1));
  };
  Value a = e.read('a');
  Value key =
      e.has("abs") ? e.bitAnd(e.bits(a), INT32_MAX) : reorder(e.bits(a));
  int64_t keyOfNaN = e.has("min") == e.has("NaN") ? INT32_MIN : INT32_MAX;
  key = e.select(isNaN(e, a), keyOfNaN, key);
  Value members = e.read('m');
  key = ptx::ReduceOp::create(
      e, members, e.has("min") ? ptx::ReduceKind::MinS : ptx::ReduceKind::MaxS,
      key, nullptr);
  e.write('d', e.select(e.eq(key, keyOfNaN), INT32_MAX, reorder(key)));
}

static void emitElect(Emitter &e) {
  Value leader =
      math::CountTrailingZerosOp::create(e, presentLanes(e, e.read('m')));
  e.write('d', leader);
  e.write('p', e.eq(ptx::LaneIdOp::create(e), leader));
}

static constexpr ModifierSet kSets[] = {
    {"mode", "up|down|bfly|idx"},
};

static constexpr Row barrier(llvm::StringLiteral syntax,
                             void (*emit)(Emitter &)) {
  return {syntax, emit, Guarding::Branch, checkBarrier};
}

static constexpr Row kRows[] = {
    barrier("bar|barrier{.cta}.sync{.aligned} a:u32{, b:u32}", emitBarrier),
    barrier("bar|barrier{.cta}.arrive{.aligned} a:u32, b:u32 @sm_20 @2.0",
            emitBarrier),
    barrier("bar|barrier{.cta}.red.popc{.aligned}.u32 d, a{, b}, {!}c:pred "
            "@sm_20 @2.0",
            emitBarrierReduction),
    barrier("bar|barrier{.cta}.red.and|or{.aligned}.pred p, a:u32{, b:u32}, "
            "{!}c @sm_20 @2.0",
            emitBarrierReduction),
    {"bar.warp.sync m:u32 @sm_30 @6.0", emitWarpSync, Guarding::Branch},
    {"activemask.b32 d @sm_30 @6.2", emitActiveMask, Guarding::Branch},
    {"shfl.sync.$mode.b32 d{|p?}, a, b, c, m:u32 @sm_30 @6.0", emitShuffle,
     Guarding::Branch},
    {"shfl.$mode.b32 d{|p?}, a, b, c @sm_30 @3.0", emitShuffle,
     Guarding::Branch},
    {"vote.sync.all|any|uni.pred d, {!}a, m:u32 @sm_30 @6.0", emitVote,
     Guarding::Branch},
    {"vote.sync.ballot.b32 d, {!}a:pred, m:u32 @sm_30 @6.0", emitVote,
     Guarding::Branch},
    {"vote.all|any|uni.pred d, {!}a @sm_12", emitVote, Guarding::Branch},
    {"vote.ballot.b32 d, {!}a:pred @sm_20 @2.0", emitVote, Guarding::Branch},
    {"match.any.sync.b32|b64 d:u32, a, m:u32 @sm_70 @6.0", emitMatch,
     Guarding::Branch},
    {"match.all.sync.b32|b64 d:u32?{|p?}, a, m:u32 @sm_70 @6.0", emitMatch,
     Guarding::Branch},
    {"redux.sync.add|min|max.$word d, a, m:u32 @sm_80 @7.0", emitReduce,
     Guarding::Branch},
    {"redux.sync.and|or|xor.b32 d:u32, a:u32, m:u32 @sm_80 @7.0", emitReduce,
     Guarding::Branch},
    {"redux.sync.min|max{.abs}{.NaN}.f32 d, a, m:u32 @sm_100a @8.6",
     emitFloatReduce, Guarding::Branch},
    {"elect.sync d:b32?|p, m:u32 @sm_90 @8.0", emitElect, Guarding::Branch},
};

static bool schedulesThreadsApart(const ast::Instruction & /*instruction*/,
                                  const ast::Module &module) {
  return module.target >= 70 && module.version >= 64;
}

static constexpr Rule kRules[] = {
    {"barrier @sm_30 @6.0"},
    {".cta @sm_20 @7.8"},
    {"bar.aligned", "'bar' is aligned without saying so"},
    {".arrive", "the thread count cannot be 0",
     isConstantOutside<'b', 1, UINT32_MAX>},
    {"shfl|vote.~sync", "from sm_70 and PTX 6.4 on, it needs '.sync'",
     schedulesThreadsApart},
};

constexpr Family ptxjit::kSynchronizationFamily = {
    "Barriers and warp operations", kRows, kSets, kRules};
