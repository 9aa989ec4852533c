//===- Cluster.cpp - What the blocks of a cluster do together -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Memory.h"
#include "ptxjit/ABI/Barriers.h"

using namespace mlir;
using namespace ptxjit;

//===----------------------------------------------------------------------===//
// The barrier
//===----------------------------------------------------------------------===//

/// Whether `first` is an arrival that always goes straight on to a wait.
static bool startsSync(Emitter &e, const ast::Instruction *first) {
  auto is = [](const ast::Instruction &instruction, StringRef step) {
    const ast::Opcode &opcode = *instruction.opcode;
    return !instruction.guard && opcode.mnemonic == "barrier" &&
           opcode.has("cluster") && opcode.has(step);
  };
  ArrayRef<ast::Instruction> body = e.function().body;
  size_t next = first + 1 - body.data();
  return next < body.size() && is(*first, "arrive") && is(body[next], "wait") &&
         !e.isBranchTarget(next);
}

static void createBarrier(Emitter &e, unsigned id, bool passes) {
  ptx::BarrierOp::create(e, Type(), e.i32(id), passes ? e.i32(0) : Value(),
                         /*vote=*/nullptr, passes);
}

/// Both steps together are one barrier, which leaves the kernel direct.
static void emitArrive(Emitter &e) {
  createBarrier(e, abi::kClusterBarrier,
                /*passes=*/!startsSync(e, &e.currentInstruction()));
}

static void emitWait(Emitter &e) {
  const ast::Instruction *wait = &e.currentInstruction();
  if (wait == e.function().body.data() || !startsSync(e, wait - 1))
    createBarrier(e, abi::kClusterWait, /*passes=*/false);
}

//===----------------------------------------------------------------------===//
// Other blocks' shared memory
//===----------------------------------------------------------------------===//

/// Operand `a`, as a program's address in shared memory.
static Value readSharedAddress(Emitter &e) {
  Value address = e.read('a');
  if (e.has("shared::cluster") || e.type().bits() < 64 ||
      e.operand('a').is(ast::Operand::Kind::Symbol))
    return e.resize(address, 32);
  return e.toProgramAddress(
      {ptx::Space::Shared,
       ptx::FromGenericOp::create(e, ptx::Space::Shared, address)});
}

static void emitMap(Emitter &e) {
  // A sum keeps the lane shape of the address, which a mask would not.
  Value address = readSharedAddress(e);
  Value distance = e.sub(e.read('b'), e.shr(address, abi::kRankShift));
  address = e.add(address, e.shl(distance, abi::kRankShift));
  if (!e.has("shared::cluster") && e.type().bits() == 64)
    address = e.toGeneric(
        {ptx::Space::Shared, e.toOffset(ptx::Space::Shared, address)});
  e.write('d', e.resize(address, e.type().bits()));
}

static void emitRank(Emitter &e) {
  e.write('d', e.shr(readSharedAddress(e), abi::kRankShift));
}

static void complete(Emitter &e, unsigned bytes) {
  auto [space, address] = e.address('m');
  ptx::MbarrierCompleteOp::create(e, space, address, e.i32(bytes), e.guard());
}

static void emitStore(Emitter &e) {
  auto [space, address] = e.address('a');
  ptx::StoreOp::create(e, space, getOrdering(e, ptx::Ordering::Weak), address,
                       e.readVector('b'), e.guard());
  if (e.hasOperand('m'))
    complete(e, e.type().bytes() * e.opcode().vectorLength);
}

static void emitReduction(Emitter &e) {
  auto [space, address] = e.address('a');
  ptx::AtomicOp::create(e, space, getOrdering(e, ptx::Ordering::Relaxed),
                        address, e.findEnumerator<ptx::AtomicKind>().value(),
                        e.read('b'), e.guard());
  if (e.hasOperand('m'))
    complete(e, e.type().bytes());
}

/// A cluster runs on one CPU thread at a time.
static void emitFence(Emitter &e) {
  ptx::FenceOp::create(e, ptx::Ordering::Relaxed);
}

//===----------------------------------------------------------------------===//
// Launch control
//===----------------------------------------------------------------------===//

/// A request to take over a cluster that has not started may always fail, and
/// does. The form of the answer is not specified.
static void emitTryCancel(Emitter &e) {
  auto [space, address] = e.address('a');
  ptx::StoreOp::create(e, space, ptx::Ordering::Weak, address,
                       ValueRange{e.i64(0), e.i64(0)}, e.guard());
  complete(e, 2 * sizeof(uint64_t));
}

static void emitIsCanceled(Emitter &e) { e.write('p', e.i1(false)); }

/// Only a request that succeeded has an index.
static void emitCanceledIndex(Emitter &e) {
  e.writeVector('d', SmallVector<Value>(e.opcode().vectorLength, e.i32(0)));
}

static constexpr ModifierSet kSets[] = {
    {"done", "mbarrier::complete_tx::bytes"},
    {"axis", "get_first_ctaid::x|get_first_ctaid::y|get_first_ctaid::z"},
    {"wide", "b32|b64|u32|u64|s32|s64|$float"},
};

#define REDUCE(FORM)                                                           \
  {"red.async.relaxed.cluster{.shared::cluster}.$done" FORM                    \
   " [a], b, [m] @sm_90 @8.1",                                                 \
   emitReduction}

static constexpr Row kRows[] = {
    {"barrier.cluster.arrive{.release|relaxed}{.aligned} @sm_90 @7.8",
     emitArrive, Guarding::Branch},
    {"barrier.cluster.wait{.acquire}{.aligned} @sm_90 @7.8", emitWait,
     Guarding::Branch},
    {"mapa{.shared::cluster}.$word|u64|s64 d, a:T0&, b:u32 @sm_90 @7.8",
     emitMap},
    {"getctarank{.shared::cluster}.$word|u64|s64 d:u32, a:T0& @sm_90 @7.8",
     emitRank},
    {"st.async{.weak|cluster}{.$shared}.$done{.v2|v4}.$wide [a], b:T0*v, [m] "
     "@sm_90 @8.1",
     emitStore},
    {"st.async{.mmio}.release.gpu|sys{.global}.b8|u8|s8|b16|u16|s16|$wide [a], "
     "b:T0+ @sm_100 @8.7",
     emitStore},
    REDUCE(".inc|dec.u32"),
    REDUCE(".min|max.$word"),
    REDUCE(".and|or|xor.b32"),
    REDUCE(".add.$word|u64|s64"),
    {"red.async{.mmio}.release.gpu|sys{.global}.add.$word|u64|s64 [a], b "
     "@sm_100 @8.7",
     emitReduction},
    {"fence.mbarrier_init.release.cluster @sm_90 @8.0", emitNothing},
    {"fence.acquire.sync_restrict::shared::cluster.cluster @sm_90 @8.6",
     emitFence, Guarding::Branch},
    {"fence.release.sync_restrict::shared::cta.cluster @sm_90 @8.6", emitFence,
     Guarding::Branch},
    {"clusterlaunchcontrol.try_cancel.async{.shared::cta}.$done.b128 [a], [m] "
     "@sm_100 @8.6",
     emitTryCancel},
    {"clusterlaunchcontrol.query_cancel.is_canceled.pred.b128 p, a:b128 "
     "@sm_100 @8.6",
     emitIsCanceled},
    {"clusterlaunchcontrol.query_cancel.get_first_ctaid.v4.b32.b128 d:b32*v?, "
     "a:b128 @sm_100 @8.6",
     emitCanceledIndex},
    {"clusterlaunchcontrol.query_cancel.$axis.b32.b128 d, a:b128 @sm_100 @8.6",
     emitCanceledIndex},
};

#undef REDUCE

static constexpr Rule kRules[] = {
    {"barrier.release|relaxed|acquire @8.0"},
    {"st.v4.b64|u64|s64|f64", "it has at most 128 bits"},
};

constexpr Family ptxjit::kClusterFamily = {"Clusters", kRows, kSets, kRules};
