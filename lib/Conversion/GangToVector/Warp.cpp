//===- Warp.cpp - Warp operations -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The gang is one warp, and all members that will ever come are here already,
// or `ptx-split-barriers` would have handed the lanes to the scheduler.
//
//===----------------------------------------------------------------------===//

#include "Lowering.h"
#include "ptxjit/Target/MathShortcuts.h"
#include "ptxjit/Target/TargetInfo.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace ptxjit;
using ptx::ReduceKind;
using Values = GangBuilder::Values;
using Predicate = GangBuilder::Predicate;

static vector::CombiningKind convert(ReduceKind kind) {
  using Kind = vector::CombiningKind;
  switch (kind) {
  case ReduceKind::Add:
    return Kind::ADD;
  case ReduceKind::And:
    return Kind::AND;
  case ReduceKind::Or:
    return Kind::OR;
  case ReduceKind::Xor:
    return Kind::XOR;
  case ReduceKind::MinS:
    return Kind::MINSI;
  case ReduceKind::MaxS:
    return Kind::MAXSI;
  case ReduceKind::MinU:
    return Kind::MINUI;
  case ReduceKind::MaxU:
    return Kind::MAXUI;
  }
  llvm_unreachable("unknown reduction");
}

static Value getIdentity(GangBuilder &b, ReduceKind kind, Type type) {
  unsigned bits = type.getIntOrFloatBitWidth();
  switch (kind) {
  case ReduceKind::And:
  case ReduceKind::MinU:
    return b.splat(b.constant(type, -1));
  case ReduceKind::MinS:
    return b.splat(b.constant(type, llvm::maxIntN(bits)));
  case ReduceKind::MaxS:
    return b.splat(b.constant(type, llvm::minIntN(bits)));
  default:
    return b.splat(b.zero(type));
  }
}

Value ptxjit::combine(GangBuilder &b, ReduceKind kind, Value lhs, Value rhs) {
  return vector::makeArithReduction(b, b.getLoc(), convert(kind), lhs, rhs);
}

Value ptxjit::reduceLanes(Lowering &lowering, ReduceKind kind, Value value,
                          ArrayRef<Value> masks) {
  GangBuilder &b = lowering.b;
  Value identity = getIdentity(b, kind, value.getType()), total;
  for (auto [part, mask] : llvm::zip(lowering.values.vectors(value), masks)) {
    Value own = b.select(mask, part, identity);
    total = total ? combine(b, kind, total, own) : own;
  }
  return vector::ReductionOp::create(b, convert(kind), total);
}

namespace {

class WarpLowering {
public:
  explicit WarpLowering(Lowering &lowering)
      : lowering(lowering), b(lowering.b), values(lowering.values) {}

  Parts lower(ptx::ShuffleOp op);
  Parts lower(ptx::VoteOp op);
  Parts lower(ptx::MatchOp op);
  Parts lower(ptx::ReduceOp op);

private:
  /// `bits` and `members`, in the form that the shape of `members` asks for.
  Parts restrictTo(Value members, Value bits);
  /// Folds each active lane's `value` into the results of all lanes.
  Parts foldLanes(ptx::GuardedOpInterface op, Value value, Value initial,
                  function_ref<Value(unsigned chunk, Value sofar, Value laneBit,
                                     Value theirs)>
                      step);

  Lowering &lowering;
  GangBuilder &b;
  LaneValues &values;
};

} // namespace

Parts WarpLowering::lower(ptx::ShuffleOp op) {
  Parts sources = values.vectors(op.getValue());
  LaneShape lanes = values.shapeOf(op.getLane());
  auto pick = [&](unsigned lane) {
    return int64_t(lanes.valueAt(lane).getZExtValue() % abi::kWarpSize);
  };
  if (lanes.isUniform() && lanes.isConstant())
    return {b.extract(sources[pick(0) / b.gang.chunk], pick(0) % b.gang.chunk)};
  if (lanes.isConstant())
    return b.forEachChunk([&](unsigned chunk) {
      unsigned first = chunk * b.gang.chunk;
      return b.permute(sources,
                       llvm::map_to_vector<16>(
                           llvm::seq(first, first + b.gang.chunk), pick));
    });

  auto inWarp = [&](Value lane) { return b.bitAnd(lane, abi::kWarpSize - 1); };
  if (lanes.isUniform())
    return {b.read(b.spill(sources), inWarp(values.base(op.getLane())))};
  const expand::MathShortcuts &shortcuts =
      TargetInfo::lookup(op)->getMathShortcuts();
  GangBuilder::LaneArray array;
  return b.forEachChunk([&](unsigned chunk) -> Value {
    Value indices = values.vector(op.getLane(), chunk);
    if (std::optional<expand::Expr> picked =
            shortcuts.lookUp(sources, {b, indices}))
      return *picked;
    if (!array.pointer)
      array = b.spill(sources);
    Value pointers =
        b.advance(array.pointer, inWarp(indices), sizeof(uint32_t));
    Type type = sources.front().getType();
    return LLVM::masked_gather::create(b, type, pointers, b.splat(b.i1(true)),
                                       b.zero(type), sizeof(uint32_t));
  });
}

Parts WarpLowering::restrictTo(Value members, Value bits) {
  if (values.shapeOf(members).isUniform())
    return {b.bitAnd(bits, values.base(members))};
  return b.forEachChunk([&](unsigned chunk) {
    return b.bitAnd(b.splat(bits), values.vector(members, chunk));
  });
}

Parts WarpLowering::lower(ptx::VoteOp op) {
  Value votes = b.laneBits(values.vectors(op.getPredicate()));
  return restrictTo(op.getMembers(), b.bitAnd(votes, values.laneBits(op)));
}

Parts WarpLowering::foldLanes(
    ptx::GuardedOpInterface op, Value value, Value initial,
    function_ref<Value(unsigned, Value, Value, Value)> step) {
  GangBuilder::LaneArray array = b.spill(values.vectors(value));
  Values results = b.forEachLane(
      values.laneBits(op), Parts(b.gang.chunks(), initial),
      [&](Value lane, ValueRange sofar) {
        Value bit = b.splat(b.shl(b.i32(1), b.resize(lane, 32)));
        Value theirs = b.splat(b.read(array, lane));
        return Values(ArrayRef<Value>(b.forEachChunk([&](unsigned chunk) {
          return step(chunk, sofar[chunk], bit, theirs);
        })));
      });
  return Parts(ArrayRef(results));
}

Parts WarpLowering::lower(ptx::MatchOp op) {
  Parts own = values.vectors(op.getValue());
  Parts equal =
      foldLanes(op, op.getValue(), b.splat(b.i32(0)),
                [&](unsigned chunk, Value sofar, Value bit, Value theirs) {
                  return b.select(b.compare(Predicate::eq, own[chunk], theirs),
                                  b.bitOr(sofar, bit), sofar);
                });
  return b.forEachChunk([&](unsigned chunk) {
    return b.bitAnd(equal[chunk], values.vector(op.getMembers(), chunk));
  });
}

Parts WarpLowering::lower(ptx::ReduceOp op) {
  Parts members = values.vectors(op.getMembers());
  auto isMember = [&](unsigned chunk, Value bit) {
    return b.compare(Predicate::ne, b.bitAnd(members[chunk], bit), 0);
  };
  if (!values.shapeOf(op.getMembers()).isUniform())
    return foldLanes(
        op, op.getValue(), getIdentity(b, op.getKind(), b.getI32Type()),
        [&](unsigned chunk, Value sofar, Value bit, Value theirs) {
          return b.select(isMember(chunk, bit),
                          combine(b, op.getKind(), sofar, theirs), sofar);
        });
  Parts active = values.masks(op);
  Parts masks = b.forEachChunk([&](unsigned chunk) {
    Value bits = b.chunkConstant(b.getI32Type(), [&](unsigned lane) {
      return int64_t(1) << (chunk * b.gang.chunk + lane);
    });
    return b.bitAnd(isMember(chunk, bits), active[chunk]);
  });
  return {reduceLanes(lowering, op.getKind(), op.getValue(), masks)};
}

void ptxjit::lowerWarpOp(Lowering &lowering, Operation *op) {
  LaneValues &values = lowering.values;
  TypeSwitch<Operation *>(op)
      .Case([&](ptx::ActiveMaskOp active) {
        values.define(active, lowering.b.resize(values.laneBits(active), 32));
      })
      .Case<ptx::ShuffleOp, ptx::VoteOp, ptx::MatchOp, ptx::ReduceOp>(
          [&](auto typed) {
            values.define(typed, WarpLowering(lowering).lower(typed));
          });
}
