//===- Atomics.cpp - Atomics and fences -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Lanes take their turns in order. A block runs on one CPU thread at a time, so
// only global memory needs the CPU's atomic instructions; and lanes that share
// an address need only one of those between them.
//
//===----------------------------------------------------------------------===//

#include "Address.h"
#include "Lowering.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace ptxjit;
using ptx::AtomicKind;
using ptx::ReduceKind;
using Values = GangBuilder::Values;
using Predicate = GangBuilder::Predicate;

static LLVM::AtomicOrdering convert(ptx::Ordering ordering) {
  using LLVM::AtomicOrdering;
  switch (ordering) {
  case ptx::Ordering::Weak:
  case ptx::Ordering::Relaxed:
    return AtomicOrdering::monotonic;
  case ptx::Ordering::Acquire:
    return AtomicOrdering::acquire;
  case ptx::Ordering::Release:
    return AtomicOrdering::release;
  case ptx::Ordering::AcqRel:
    return AtomicOrdering::acq_rel;
  case ptx::Ordering::SeqCst:
    return AtomicOrdering::seq_cst;
  }
  llvm_unreachable("unknown ordering");
}

void ptxjit::buildFence(GangBuilder &b, ptx::Ordering ordering) {
  // Within a block, it is enough that the compiler merges and moves no access.
  if (ordering == ptx::Ordering::Relaxed)
    LLVM::FenceOp::create(b, LLVM::AtomicOrdering::seq_cst, "singlethread");
  else if (ordering != ptx::Ordering::Weak)
    LLVM::FenceOp::create(b, convert(ordering));
}

namespace {

class Atomic {
public:
  /// Gives the new value from the old one and a lane's inputs.
  using Update = function_ref<Value(Value old, ValueRange inputs)>;

  template <typename OpT>
  Atomic(Lowering &lowering, OpT op, ValueRange inputs, Update update)
      : b(lowering.b), values(lowering.values), op(op),
        address(b, values, op.getSpace(), op.getAddress()), inputs(inputs),
        update(update), type(op.getResult().getType()),
        ordering(convert(op.getOrdering())),
        contended(!ptx::isWindowed(op.getSpace())) {}

  /// The CPU's instruction for the update, if it has one.
  std::optional<LLVM::AtomicBinOp> instruction;

  bool hasOneAddress() const { return address.isUniform(); }
  /// Performs the update once for the whole gang.
  Value runOnce(ValueRange scalars);
  void runByLane();

private:
  Value modify(Value pointer, function_ref<Value(Value old)> compute);
  Value perform(Value pointer, ValueRange scalars);
  Value ifAnyLane(function_ref<Value()> build);

  GangBuilder &b;
  LaneValues &values;
  ptx::GuardedOpInterface op;
  Address address;
  ValueRange inputs;
  Update update;
  Type type;
  LLVM::AtomicOrdering ordering;
  bool contended;
};

} // namespace

/// Replaces what `pointer` holds by `compute` of it, and returns the old value.
Value Atomic::modify(Value pointer, function_ref<Value(Value)> compute) {
  // A torn first read only costs another round.
  Value first = LLVM::LoadOp::create(b, type, pointer, /*alignment=*/1,
                                     /*isVolatile=*/contended);
  if (!contended) {
    b.write(pointer, compute(first));
    return first;
  }
  Block *done = b.addBlock(), *retry = b.addBlock(type);
  cf::BranchOp::create(b, retry, first);
  b.setInsertionPointToEnd(retry);
  Value old = retry->getArgument(0);
  Value outcome = LLVM::AtomicCmpXchgOp::create(
      b, pointer, old, compute(old), ordering, LLVM::AtomicOrdering::monotonic);
  Value found = LLVM::ExtractValueOp::create(b, outcome, ArrayRef<int64_t>{0});
  Value swapped =
      LLVM::ExtractValueOp::create(b, outcome, ArrayRef<int64_t>{1});
  cf::CondBranchOp::create(b, swapped, done, ValueRange(), retry, found);
  b.setInsertionPointToEnd(done);
  return old;
}

Value Atomic::perform(Value pointer, ValueRange scalars) {
  if (contended && instruction)
    return LLVM::AtomicRMWOp::create(b, *instruction, pointer, scalars.front(),
                                     ordering);
  return modify(pointer, [&](Value old) { return update(old, scalars); });
}

Value Atomic::ifAnyLane(function_ref<Value()> build) {
  Value any = values.anyLane(op);
  if (!any)
    return build();
  return b
      .choosePath(
          any, [&] { return Values{build()}; },
          [&] { return Values{b.zero(type)}; })
      .front();
}

Value Atomic::runOnce(ValueRange scalars) {
  return ifAnyLane(
      [&] { return perform(address.getFirstPointer(0), scalars); });
}

void Atomic::runByLane() {
  Value result = op->getResult(0);
  if (b.gang.width == 1)
    return values.define(result,
                         runOnce(llvm::map_to_vector(inputs, [&](Value input) {
                           return values.base(input);
                         })));

  SmallVector<std::optional<GangBuilder::LaneArray>> arrays;
  for (Value input : inputs)
    arrays.push_back(values.shapeOf(input).isUniform()
                         ? std::nullopt
                         : std::optional(b.spill(values.vectors(input))));
  auto inputsOf = [&](Value lane) {
    Values scalars;
    for (auto [input, array] : llvm::zip(inputs, arrays))
      scalars.push_back(array ? b.read(*array, lane) : values.base(input));
    return scalars;
  };
  GangBuilder::LaneArray olds = b.makeArray(type);
  auto record = [&](Value lane, Value old) {
    if (!result.use_empty())
      b.write(olds, lane, old);
  };

  Value lanes = values.laneBits(op);
  if (hasOneAddress()) {
    auto applyAll = [&](Value first) {
      return b
          .forEachLane(lanes, first,
                       [&](Value lane, ValueRange old) {
                         record(lane, old.front());
                         return Values{update(old.front(), inputsOf(lane))};
                       })
          .front();
    };
    ifAnyLane([&] { return modify(address.getFirstPointer(0), applyAll); });
  } else {
    auto pointerOf = address.spill();
    b.forEachLane(lanes, [&](Value lane) {
      record(lane, perform(pointerOf(lane), inputsOf(lane)));
    });
  }
  if (!result.use_empty())
    values.define(result, b.reload(olds));
}

/// The CPU's instruction for `kind`, and how lanes' operands combine if they
/// do.
static std::pair<LLVM::AtomicBinOp, std::optional<ReduceKind>>
describe(AtomicKind kind) {
  using LLVM::AtomicBinOp;
  switch (kind) {
  case AtomicKind::Add:
    return {AtomicBinOp::add, ReduceKind::Add};
  case AtomicKind::And:
    return {AtomicBinOp::_and, ReduceKind::And};
  case AtomicKind::Or:
    return {AtomicBinOp::_or, ReduceKind::Or};
  case AtomicKind::Xor:
    return {AtomicBinOp::_xor, ReduceKind::Xor};
  case AtomicKind::MinS:
    return {AtomicBinOp::min, ReduceKind::MinS};
  case AtomicKind::MaxS:
    return {AtomicBinOp::max, ReduceKind::MaxS};
  case AtomicKind::MinU:
    return {AtomicBinOp::umin, ReduceKind::MinU};
  case AtomicKind::MaxU:
    return {AtomicBinOp::umax, ReduceKind::MaxU};
  case AtomicKind::Exch:
    return {AtomicBinOp::xchg, std::nullopt};
  case AtomicKind::Inc:
    return {AtomicBinOp::uinc_wrap, std::nullopt};
  case AtomicKind::Dec:
    return {AtomicBinOp::udec_wrap, std::nullopt};
  }
  llvm_unreachable("unknown atomic operation");
}

static Value applyKind(GangBuilder &b, AtomicKind kind, Value old,
                       Value value) {
  Value zero = b.zero(old.getType());
  switch (kind) {
  case AtomicKind::Exch:
    return value;
  case AtomicKind::Inc:
    return b.select(b.compare(Predicate::uge, old, value), zero, b.add(old, 1));
  case AtomicKind::Dec:
    return b.select(b.bitOr(b.compare(Predicate::eq, old, zero),
                            b.compare(Predicate::ugt, old, value)),
                    value, b.sub(old, 1));
  default:
    return combine(b, *describe(kind).second, old, value);
  }
}

void ptxjit::lowerAtomic(Lowering &lowering, ptx::AtomicOp op) {
  auto [instruction, reduction] = describe(op.getKind());
  auto update = [&](Value old, ValueRange inputs) {
    return applyKind(lowering.b, op.getKind(), old, inputs.front());
  };
  Value value = op.getValue();
  Atomic atomic(lowering, op, value, update);
  atomic.instruction = instruction;
  if (atomic.hasOneAddress() && op->use_empty() && reduction &&
      lowering.b.gang.width > 1) {
    atomic.runOnce(
        reduceLanes(lowering, *reduction, value, lowering.values.masks(op)));
    ptx::count(op, ptx::Optimization::CombinedAtomics);
  } else {
    atomic.runByLane();
  }
}

void ptxjit::lowerAtomic(Lowering &lowering, ptx::AtomicUpdateOp op) {
  auto update = [&](Value old, ValueRange inputs) {
    Block &body = op.getBody().front();
    IRMapping mapping;
    mapping.map(body.getArgument(0), old);
    mapping.map(body.getArguments().drop_front(), inputs);
    for (Operation &step : body.without_terminator())
      lowering.b.clone(step, mapping);
    return mapping.lookup(body.getTerminator()->getOperand(0));
  };
  Atomic(lowering, op, op.getInputs(), update).runByLane();
}
