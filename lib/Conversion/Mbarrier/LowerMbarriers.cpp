//===- LowerMbarriers.cpp - From mbarriers to plain accesses --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A barrier is 64 bits that atomics change. A loop that tests it then polls
// memory, and so lets the other threads run if it has to wait.
//
//===----------------------------------------------------------------------===//

#include "ptxjit/ABI/Mbarrier.h"
#include "ptxjit/Conversion/Passes.h"
#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"

#include "llvm/ADT/TypeSwitch.h"

namespace ptxjit {
#define GEN_PASS_DEF_LOWERMBARRIERS
#include "ptxjit/Conversion/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;
using ptx::IntBuilder;

namespace {

/// The fields of an `abi::Mbarrier`. An arrival gives them all as its state.
struct State {
  using Bits = ptxjit::abi::Mbarrier;

  State(IntBuilder &b, Value bits)
      : b(b), expected(cut(bits, Bits::kCountBits)),
        pending(cut(b.shr(bits, Bits::kPendingShift), Bits::kCountBits)),
        bytes(cut(b.shr(bits, Bits::kBytesShift), Bits::kByteBits)),
        layout(b.bitAnd(bits, uint64_t{1} << Bits::kLayoutShift)),
        phase(b.shr(bits, Bits::kPhaseShift)) {}

  /// Starts the next phase, if this one waits for nothing more.
  void advance() {
    Value done = b.eq(b.bitOr(pending, cut(bytes, Bits::kByteBits)), 0);
    pending = b.select(done, expected, pending);
    phase = b.bitXor(phase, b.resize(done, 64));
  }
  Value toBits() {
    return b.bitOr(
        b.bitOr(cut(expected, Bits::kCountBits),
                b.shl(cut(pending, Bits::kCountBits), Bits::kPendingShift)),
        b.bitOr(b.shl(cut(bytes, Bits::kByteBits), Bits::kBytesShift),
                b.bitOr(layout, b.shl(phase, Bits::kPhaseShift))));
  }
  Value cut(Value value, unsigned width) {
    return b.bitAnd(value, llvm::maxUIntN(width));
  }

  IntBuilder &b;
  Value expected, pending, bytes, layout, phase;
};

} // namespace

/// Counts `arrivals`, adds to the `bytes` to wait for, and gives the old state.
static Value change(IntBuilder &b, auto op, Value arrivals, Value bytes,
                    bool drops = false) {
  auto update = [&](IntBuilder &body, Value old, ValueRange inputs) {
    State state(body, old);
    if (drops)
      state.expected = body.sub(state.expected, inputs[0]);
    state.pending = body.sub(state.pending, inputs[0]);
    state.bytes = body.add(state.bytes, inputs[1]);
    state.advance();
    return state.toBits();
  };
  return b.atomicUpdate(op.getSpace(), op.getAccesses().front().ordering,
                        op.getAddress(), 64, {arrivals, bytes}, op.getGuard(),
                        update);
}

// Each builds the code of an op, and returns what replaces its result, if any.

static Value lower(IntBuilder &b, ptx::MbarrierInitOp op) {
  State state(b, b.i64(0));
  state.expected = state.pending = b.resize(op.getCount(), 64);
  ptx::StoreOp::create(b, op.getSpace(), ptx::Ordering::Weak, op.getAddress(),
                       state.toBits(), op.getGuard());
  return {};
}

static Value lower(IntBuilder & /*b*/, ptx::MbarrierInvalOp /*op*/) {
  return {};
}

static Value lower(IntBuilder &b, ptx::MbarrierArriveOp op) {
  Value arrivals = b.resize(op.getCount(), 64);
  Value bytes = op.getBytes() ? b.resize(op.getBytes(), 64) : b.i64(0);
  return change(b, op, arrivals, bytes, op.getDrop());
}

static Value lower(IntBuilder &b, ptx::MbarrierExpectOp op) {
  change(b, op, b.i64(0), b.resize(op.getBytes(), 64));
  return {};
}

static Value lower(IntBuilder &b, ptx::MbarrierCompleteOp op) {
  change(b, op, b.i64(0), b.sub(0, b.resize(op.getBytes(), 64)));
  return {};
}

static Value lower(IntBuilder &b, ptx::MbarrierTestOp op) {
  auto load = ptx::LoadOp::create(b, b.getI64Type(), op.getSpace(),
                                  ptx::Ordering::Acquire, op.getAddress(),
                                  op.getGuard());
  Value awaited = op.getParity() ? b.bitAnd(b.resize(op.getPhase(), 64), 1)
                                 : State(b, op.getPhase()).phase;
  return b.ne(State(b, load.getResult(0)).phase, awaited);
}

static Value lower(IntBuilder &b, ptx::MbarrierPendingCountOp op) {
  return b.resize(State(b, op.getState()).pending, 32);
}

namespace {
struct LowerMbarriersPass
    : ptxjit::impl::LowerMbarriersBase<LowerMbarriersPass> {
  void transform() override {
    for (Operation &any : llvm::make_early_inc_range(getOperation().getOps()))
      TypeSwitch<Operation *>(&any)
          .Case<ptx::MbarrierInitOp, ptx::MbarrierInvalOp,
                ptx::MbarrierArriveOp, ptx::MbarrierExpectOp,
                ptx::MbarrierCompleteOp, ptx::MbarrierTestOp,
                ptx::MbarrierPendingCountOp>([](auto op) {
            IntBuilder b(op.getLoc(), op);
            if (Value result = lower(b, op))
              op->replaceAllUsesWith(ValueRange(result));
            op.erase();
          });
  }
};
} // namespace
