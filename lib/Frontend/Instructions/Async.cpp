//===- Async.cpp - cp.async and mbarrier ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A copy is complete as soon as it is issued, so only the race check cares
// where a program waits for one.
//
//===----------------------------------------------------------------------===//

#include "Memory.h"
#include "ptxjit/ABI/Mbarrier.h"
#include "ptxjit/Dialect/PTX/PTXMatrixOps.h"

using namespace mlir;
using namespace ptxjit;

//===----------------------------------------------------------------------===//
// Copies
//===----------------------------------------------------------------------===//

static void emitCopy(Emitter &e) {
  int64_t size = e.operand('n').value;
  Value available = e.i32(size);
  if (e.hasOperand('m'))
    available = e.read('m');
  else if (e.hasOperand('i'))
    available = e.select(e.read('i'), 0, available);
  Value target = e.address('a', ptx::Space::Shared).value;
  ptx::CopyOp::create(e, size, target, e.address('b', ptx::Space::Global).value,
                      available, e.guard());
}

static void emitGroup(Emitter &e) {
  if (!e.has("wait_group"))
    e.noteForRaces(abi::Probe::CommitCopies);
  if (!e.has("commit_group"))
    e.noteForRaces(abi::Probe::AwaitCopies,
                   e.i32(e.hasOperand('n') ? e.operand('n').value : 0));
}

/// The variable that an address names, if it does.
static const ast::Variable *getVariable(const ast::Operand &address) {
  return dyn_cast_if_present<ast::Variable>(address.elements.front().symbol);
}

static std::string checkCopy(const ast::Instruction &instruction,
                             const ast::Module & /*module*/) {
  int64_t size = instruction.find('n')->value;
  if (instruction.opcode->has("cg") && size != 16)
    return "with '.cg', the size must be 16";
  if (size != 4 && size != 8 && size != 16)
    return "the size must be 4, 8 or 16";
  const ast::Variable *target = getVariable(*instruction.find('a'));
  const ast::Variable *source = getVariable(*instruction.find('b'));
  if ((target && target->space != ast::Space::Shared) ||
      (source && source->space != ast::Space::Global))
    return "a copy goes from global to shared memory";
  return {};
}

//===----------------------------------------------------------------------===//
// Barriers in memory
//===----------------------------------------------------------------------===//

/// The byte of an mbarrier that has its layout, and that bit.
static constexpr unsigned kLayoutByte = abi::Mbarrier::kLayoutShift / 8;
static constexpr unsigned kLayoutBit = 1 << abi::Mbarrier::kLayoutShift % 8;

static void emitInit(Emitter &e) {
  auto [space, address] = e.address('a');
  ptx::MbarrierInitOp::create(e, space, address, e.read('n'), e.guard());
  if (e.has("layout::v1"))
    ptx::StoreOp::create(e, space, ptx::Ordering::Relaxed,
                         e.add(address, kLayoutByte),
                         e.constant(e.getI8Type(), kLayoutBit), e.guard());
}

static void emitCheckLayout(Emitter &e) {
  auto [space, address] = e.address('a');
  auto load =
      ptx::LoadOp::create(e, e.getI8Type(), space, ptx::Ordering::Relaxed,
                          e.add(address, kLayoutByte), e.guard());
  e.write('p', e.eq(e.bitAnd(load.getResult(0), kLayoutBit),
                    e.has("layout::v1") ? kLayoutBit : 0));
}

static void emitInval(Emitter &e) {
  auto [space, address] = e.address('a');
  ptx::MbarrierInvalOp::create(e, space, address, e.guard());
}

static void emitArrive(Emitter &e) {
  auto [space, address] = e.address('a');
  Value count = e.hasOperand('n') ? e.read('n') : e.i32(1);
  e.write('d',
          ptx::MbarrierArriveOp::create(
              e, space, address, getOrdering(e, ptx::Ordering::Relaxed), count,
              e.readOptional('t'), e.has("arrive_drop"), e.guard()));
}

static void emitTransfer(Emitter &e) {
  auto [space, address] = e.address('a');
  if (e.has("expect_tx"))
    ptx::MbarrierExpectOp::create(e, space, address, e.read('t'), e.guard());
  else
    ptx::MbarrierCompleteOp::create(e, space, address, e.read('t'), e.guard());
}

static void emitCopyArrival(Emitter &e) {
  e.noteForRaces(abi::Probe::TrackCopies, e.address('a'));
  // Without `.noinc`, the arrival only undoes an increment of its own.
  if (e.has("noinc"))
    emitArrive(e);
}

static void emitTest(Emitter &e) {
  auto [space, address] = e.address('a');
  e.write('p', ptx::MbarrierTestOp::create(e, space, address, e.read('s'),
                                           e.has("parity"), e.guard()));
  // Only instructions that are refused can report an error to a phase.
  e.write('q', e.i1(false));
  if (e.hasOperand('d'))
    e.write('d', e.constant(e.getIntegerType(e.operand('d').type.bits()), 0));
}

static void emitPendingCount(Emitter &e) {
  e.write('d', ptx::MbarrierPendingCountOp::create(e, e.read('s')));
}

static constexpr ModifierSet kSets[] = {
    {"own", "shared|shared::cta"},    {"size", "L2::64B|L2::128B|L2::256B"},
    {"near", "cta|cluster"},          {"layout", "layout::v0|layout::v1"},
    {"arrive", "arrive|arrive_drop"},
};

#define COPY(OPERANDS, SINCE)                                                  \
  {"cp.async.ca|cg.$own.global{.$size} [a], [b], n:imm" OPERANDS " " SINCE,    \
   emitCopy, Guarding::Blend, checkCopy},                                      \
  {                                                                            \
    "cp.async.ca|cg.$own.global.L2::cache_hint{.$size} [a], [b], "             \
    "n:imm" OPERANDS "{, c:u64} " SINCE,                                       \
        emitCopy, Guarding::Blend, checkCopy                                   \
  }

#define TEST(FORM, RESULTS, PHASE)                                             \
  {"mbarrier.test_wait|try_wait" FORM                                          \
   "{.acquire|relaxed}{.$near}{.$own}.b64 " RESULTS ", [a], " PHASE            \
   " @sm_90 @9.3",                                                             \
   emitTest},                                                                  \
  {                                                                            \
    "mbarrier.try_wait" FORM "{.acquire|relaxed}{.$near}{.$own}.b64 " RESULTS  \
    ", [a], " PHASE ", h:u32 @sm_90 @9.3",                                     \
        emitTest                                                               \
  }

static constexpr Row kRows[] = {
    COPY("", "@sm_80 @7.0"),
    COPY(", m:u32", "@sm_80 @7.0"),
    COPY(", {!}i:pred", "@sm_80 @7.5"),
    {"cp.async.commit_group|wait_all @sm_80 @7.0", emitGroup},
    {"cp.async.wait_group n:imm @sm_80 @7.0", emitGroup},
    {"cp.async.mbarrier.arrive{.noinc}{.$own}.b64 [a] @sm_80 @7.0",
     emitCopyArrival},
    {"cp.async.mbarrier.arrive{.noinc}.b64 [a:b32] @sm_80 @7.0"},
    {"mbarrier.init{.$layout}{.$own}.b64 [a], n:u32 @sm_80 @7.0", emitInit},
    {"mbarrier.check_layout.$layout{.shared::cta}.b64 p, [a] @sm_90 @9.3",
     emitCheckLayout},
    {"mbarrier.inval{.$own}.b64 [a] @sm_80 @7.0", emitInval},
    {"mbarrier.$arrive{.release|relaxed}{.$near}{.$shared}.b64 d:u64?, [a]{, "
     "n:u32} @sm_80 @7.0",
     emitArrive},
    {"mbarrier.$arrive.noComplete{.release|relaxed}{.cta}{.$own}.b64 d:u64?, "
     "[a], n:u32 @sm_80 @7.0",
     emitArrive},
    {"mbarrier.$arrive.expect_tx{.release|relaxed}{.$near}{.$shared}.b64 "
     "d:u64?, [a], t:u32 @sm_90 @8.0",
     emitArrive},
    {"mbarrier.expect_tx|complete_tx{.relaxed}{.$near}{.$shared}.b64 [a], "
     "t:u32 @sm_90 @8.0",
     emitTransfer},
    {"mbarrier.test_wait{.acquire|relaxed}{.$near}{.$own}.b64 p, [a], s:u64 "
     "@sm_80 @7.0",
     emitTest},
    {"mbarrier.test_wait.parity{.acquire|relaxed}{.$near}{.$own}.b64 p, [a], "
     "s:u32 @sm_80 @7.1",
     emitTest},
    {"mbarrier.try_wait{.acquire|relaxed}{.$near}{.$own}.b64 p, [a], s:u64{, "
     "h:u32} @sm_90 @7.8",
     emitTest},
    {"mbarrier.try_wait.parity{.acquire|relaxed}{.$near}{.$own}.b64 p, [a], "
     "s:u32{, h:u32} @sm_90 @7.8",
     emitTest},
    TEST(".phase_type::primary", "p{|q}", "s:u64"),
    TEST(".phase_type::primary", "p|q, d:b8+", "s:u64"),
    TEST(".parity.phase_type::primary", "p{|q}", "s:u32"),
    TEST(".parity.phase_type::primary", "p|q, d:b8+", "s:u32"),
    TEST(".parity.phase_type::conditional", "p", "s:u32"),
    {"mbarrier.pending_count{.layout::v0}.b64 d:u32, s:u64 @sm_80 @7.0",
     emitPendingCount},
};

template <bool Wanted>
static bool discardsState(const ast::Instruction &instruction,
                          const ast::Module & /*module*/) {
  return instruction.find('d')->is(ast::Operand::Kind::Sink) == Wanted;
}

static bool readsTooMuch(const ast::Instruction &instruction,
                         const ast::Module & /*module*/) {
  return instruction.findConstant('m') > instruction.findConstant('n');
}

static constexpr llvm::StringLiteral kTogether =
    "an ordering and a scope go together";

static constexpr Rule kRules[] = {
    {"mbarrier.$layout @sm_90 @9.3"},
    {"mbarrier.$arrive @7.1", "", discardsState<true>},
    {"mbarrier.$arrive.~noComplete n @sm_90 @7.8"},
    {"mbarrier.$near|shared::cluster @8.0"},
    {"mbarrier.relaxed.$arrive|test_wait|try_wait @sm_90 @8.6"},
    {"mbarrier.$near.~release|acquire|relaxed", kTogether},
    {"mbarrier.release|acquire|relaxed.~$near", kTogether},
    {"mbarrier.noComplete.relaxed", "'.noComplete' cannot be '.relaxed'"},
    {"mbarrier.$arrive.shared::cluster", "its result must be '_'",
     discardsState<false>},
    {"mbarrier.$arrive", "the count cannot be 0",
     isConstantOutside<'n', 1, UINT32_MAX>},
    {"mbarrier.parity", "a parity is 0 or 1", isConstantOutside<'s', 0, 1>},
    {"cp.ca|cg m", "it cannot read more than it writes", readsTooMuch},
    {"cp.L2::cache_hint", "a cache policy must follow", lacksOperand<'c'>},
};

constexpr Family ptxjit::kAsyncFamily = {"Asynchronous copies and mbarrier",
                                         kRows, kSets, kRules};
