//===- Bulk.cpp - Bulk copies, and taking over other blocks ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These report to an mbarrier or a group when they are complete, which here is
// as soon as they are issued.
//
//===----------------------------------------------------------------------===//

#include "Memory.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

using namespace mlir;
using namespace ptxjit;

/// Addresses and sizes are multiples of this.
static constexpr int64_t kPieceBytes = 16;

namespace {
class Copier {
public:
  Copier(Emitter &e, ptx::Space to, ptx::Space from)
      : e(e), target(e.address('a', to)), source(e.address('b', from)) {}

  void copyPieces(Value begin, Value end) {
    repeat(begin, end, kPieceBytes, [&](Value offset) {
      copy(offset, {e.getI64Type(), e.getI64Type()}, /*guard=*/nullptr);
    });
  }

  /// If there is a `mask`, it has a bit for each byte of a piece.
  void copyBytes(Value begin, Value end, Value mask = nullptr) {
    repeat(begin, end, 1, [&](Value offset) {
      Value isWanted;
      if (mask)
        isWanted = e.resize(e.shr(mask, e.bitAnd(offset, kPieceBytes - 1)), 1);
      copy(offset, {e.getI8Type()}, isWanted);
    });
  }

private:
  void copy(Value offset, ArrayRef<Type> types, Value guard) {
    auto advance = [&](Value start) {
      return e.add(start, e.resize(offset, Emitter::widthOf(start)));
    };
    auto load = ptx::LoadOp::create(e, types, source.space, ptx::Ordering::Weak,
                                    advance(source.value), guard);
    ptx::StoreOp::create(e, target.space, ptx::Ordering::Weak,
                         advance(target.value), load.getValues(), guard);
  }

  void repeat(Value begin, Value end, int64_t step,
              function_ref<void(Value)> emitBody) {
    Block *exit = e.addBlock(), *body = e.addBlock(),
          *header = e.addBlock(begin.getType());
    cf::BranchOp::create(e, header, begin);
    e.continueIn(header);
    Value offset = header->getArgument(0);
    cf::CondBranchOp::create(e, e.less(offset, end, /*isSigned=*/true), body,
                             exit);
    e.continueIn(body);
    emitBody(offset);
    cf::BranchOp::create(e, header, e.add(offset, step));
    e.continueIn(exit);
  }

  Emitter &e;
  Emitter::Address target, source;
};
} // namespace

static void complete(Emitter &e, Value bytes) {
  auto [space, address] = e.address('m', ptx::Space::Shared);
  ptx::MbarrierCompleteOp::create(e, space, address, bytes, /*guard=*/nullptr);
}

static void emitCopyIn(Emitter &e) {
  Copier copier(e, ptx::Space::Shared, ptx::Space::Global);
  Value size = e.read('n');
  if (e.has("ignore_oob")) {
    // The bytes that are not read may get any value, and keep theirs.
    Value begin = e.read('l'), end = e.sub(size, e.read('r'));
    Value first = e.min(e.alignUp(begin, kPieceBytes), end, /*isSigned=*/true);
    Value last = e.max(e.bitAnd(end, -kPieceBytes), first, /*isSigned=*/true);
    copier.copyBytes(begin, first);
    copier.copyPieces(first, last);
    copier.copyBytes(last, end);
  } else {
    copier.copyPieces(e.i32(0), size);
  }
  complete(e, size);
}

static void emitCopyOut(Emitter &e) {
  Copier copier(e, ptx::Space::Global, ptx::Space::Shared);
  Value size = e.read('n');
  if (e.has("cp_mask"))
    copier.copyBytes(e.i32(0), size, e.resize(e.read('k'), 32));
  else
    copier.copyPieces(e.i32(0), size);
}

static std::string checkCopy(const ast::Instruction &instruction,
                             const ast::Module & /*module*/) {
  if (instruction.opcode->has("L2::cache_hint") != !!instruction.find('c'))
    return kHintNeedsPolicy.str();
  if (instruction.findConstant('n').value_or(0) % kPieceBytes)
    return "the size must be a multiple of " + std::to_string(kPieceBytes);
  return {};
}

/// A request to take over a block that has not started may always fail, and
/// does. The form of the answer is not specified.
static void emitTryCancel(Emitter &e) {
  auto [space, address] = e.address('a');
  ptx::StoreOp::create(e, space, ptx::Ordering::Weak, address,
                       ValueRange{e.i64(0), e.i64(0)}, /*guard=*/nullptr);
  auto [barrierSpace, barrier] = e.address('m');
  ptx::MbarrierCompleteOp::create(e, barrierSpace, barrier, e.i32(kPieceBytes),
                                  /*guard=*/nullptr);
}

static void emitIsCanceled(Emitter &e) { e.write('p', e.i1(false)); }

/// Only a request that succeeded has an index.
static void emitCanceledIndex(Emitter &e) {
  e.writeVector('d', SmallVector<Value>(e.opcode().vectorLength, e.i32(0)));
}

static constexpr ModifierSet kSets[] = {
    {"done", "mbarrier::complete_tx::bytes"},
    {"axis", "get_first_ctaid::x|get_first_ctaid::y|get_first_ctaid::z"},
};

static constexpr Row copy(llvm::StringLiteral syntax, void (*emit)(Emitter &)) {
  return {syntax, emit, Guarding::Branch, checkCopy};
}

static constexpr Row kRows[] = {
    copy("cp.async.bulk.shared::cta|shared::cluster.global.$done{.L2::cache_"
         "hint} [a], [b], n:u32, [m]{, c:u64} @sm_90 @8.0",
         emitCopyIn),
    copy("cp.async.bulk.shared::cta.global.$done{.L2::cache_hint}.ignore_oob "
         "[a], [b], n:u32, l:u32, r:u32, [m]{, c:u64} @sm_90 @9.2",
         emitCopyIn),
    copy("cp.async.bulk.global.shared::cta.bulk_group{.L2::cache_hint} [a], "
         "[b], n:u32{, c:u64} @sm_90 @8.0",
         emitCopyOut),
    copy("cp.async.bulk.global.shared::cta.bulk_group.cp_mask [a], [b], n:u32, "
         "k:b16 @sm_100 @8.6",
         emitCopyOut),
    copy("cp.async.bulk.global.shared::cta.bulk_group.L2::cache_hint.cp_mask "
         "[a], [b], n:u32, c:u64, k:b16 @sm_100 @8.6",
         emitCopyOut),
    copy("cp.async.bulk.prefetch.L2.global{.L2::cache_hint} [a], n:u32{, "
         "c:u64} @sm_90 @8.0",
         emitNothing),
    {"cp.async.bulk.commit_group @sm_90 @8.0", emitNothing},
    {"cp.async.bulk.wait_group{.read} n:imm @sm_90 @8.0", emitNothing},
    {"clusterlaunchcontrol.try_cancel.async{.shared::cta}.$done.b128 [a], [m] "
     "@sm_100 @8.6",
     emitTryCancel, Guarding::Branch},
    {"clusterlaunchcontrol.query_cancel.is_canceled.pred.b128 p, a:b128 "
     "@sm_100 @8.6",
     emitIsCanceled},
    {"clusterlaunchcontrol.query_cancel.get_first_ctaid.v4.b32.b128 d:b32*v?, "
     "a:b128 @sm_100 @8.6",
     emitCanceledIndex},
    {"clusterlaunchcontrol.query_cancel.$axis.b32.b128 d, a:b128 @sm_100 @8.6",
     emitCanceledIndex},
};

static constexpr Rule kRules[] = {
    {"cp.shared::cta.$done @8.6"},
};

constexpr Family ptxjit::kBulkFamily = {"Bulk copies and launch control", kRows,
                                        kSets, kRules};
