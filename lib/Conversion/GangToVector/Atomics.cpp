//===- Atomics.cpp - Atomics and fences -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Lanes take their turns in order. A block runs on one CPU thread at a time, so
// only global memory needs the CPU's atomic instructions; and lanes that share
// an address need only one of those between them. Lanes with adjacent addresses
// are updated as vectors, and deferred reductions go to the runtime.
//
//===----------------------------------------------------------------------===//

#include "Address.h"
#include "Lowering.h"
#include "ptxjit/ABI/Reduction.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/Support/SaveAndRestore.h"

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

/// The widest compare-and-swap.
static constexpr int64_t kPieceBytes = 16;

namespace {

class Atomic {
public:
  /// Gives the new value from the old one and a lane's inputs, or the same for
  /// vectors.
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
  void run();

private:
  Values runByLane();
  bool hasAdjacentLanes() const;
  Value buildAdjacencyTest();
  Values runByChunk();
  Values runByPiece();
  Value modify(Value pointer, Type type,
               function_ref<Value(Value old)> compute);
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
Value Atomic::modify(Value pointer, Type type,
                     function_ref<Value(Value)> compute) {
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
  return modify(pointer, type, [&](Value old) { return update(old, scalars); });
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

/// This and the like return the old values, if anything uses them.
Values Atomic::runByLane() {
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
    if (!op->use_empty())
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
    ifAnyLane(
        [&] { return modify(address.getFirstPointer(0), type, applyAll); });
  } else {
    auto pointerOf = address.spill();
    b.forEachLane(lanes, [&](Value lane) {
      record(lane, perform(pointerOf(lane), inputsOf(lane)));
    });
  }
  return op->use_empty() ? Values() : Values(b.reload(olds));
}

/// Whether each chunk's addresses are, or probably are, those of a vector.
bool Atomic::hasAdjacentLanes() const {
  int64_t bytes = ptx::getStoredBytes(type);
  if (bytes == kPieceBytes || bytes * b.gang.chunk < kPieceBytes)
    return false;
  return llvm::all_of(llvm::seq(b.gang.chunks()), [&](unsigned chunk) {
    return llvm::all_of(llvm::enumerate(address.getOffsets(chunk)),
                        [&](auto lane) {
                          return lane.value() == int64_t(lane.index()) * bytes;
                        });
  });
}

/// Whether the vectors are there to be updated; null if that is certain.
Value Atomic::buildAdjacencyTest() {
  Parts masks = values.masks(op);
  Value holds = address.buildShapeTest(masks);
  auto require = [&](Value more) {
    holds = holds ? b.bitAnd(holds, more) : more;
  };
  if (!contended) {
    // A window has room around it for the lanes that are off, but only beside
    // a lane that is on.
    for (unsigned chunk : llvm::seq(b.gang.chunks()))
      if (Value any = values.anyLane(op, chunk))
        require(any);
    return holds;
  }
  if (op.getGuard())
    require(values.allLanes(op.getGuard()));
  Value starts = b.i64(0);
  for (unsigned chunk : llvm::seq(b.gang.chunks()))
    starts = b.bitOr(LLVM::PtrToIntOp::create(b, b.getI64Type(),
                                              address.getFirstPointer(chunk)),
                     starts);
  require(b.eq(b.bitAnd(starts, kPieceBytes - 1), 0));
  return holds;
}

Values Atomic::runByChunk() {
  Parts masks = values.masks(op);
  Values olds;
  for (unsigned chunk : llvm::seq(b.gang.chunks())) {
    auto operands = llvm::map_to_vector(
        inputs, [&](Value input) { return values.vector(input, chunk); });
    olds.push_back(modify(
        address.getFirstPointer(chunk), b.chunkType(type), [&](Value old) {
          return b.select(masks[chunk], update(old, operands), old);
        }));
  }
  return op->use_empty() ? Values() : olds;
}

Values Atomic::runByPiece() {
  int64_t bytes = ptx::getStoredBytes(type), lanes = kPieceBytes / bytes;
  auto arrays = llvm::map_to_vector(
      inputs, [&](Value input) { return b.spill(values.vectors(input)); });
  GangBuilder::LaneArray olds = b.makeArray(type);
  Value starts = b.scratch(b.gang.chunks() * sizeof(uint64_t));
  for (int64_t chunk : llvm::seq(b.gang.chunks()))
    b.write(b.advance(starts, chunk * int64_t(sizeof(uint64_t))),
            address.getFirstPointer(chunk));

  auto locate = [&](GangBuilder::LaneArray array, Value lane) {
    return b.advance(array.pointer, lane, ptx::getStoredBytes(array.element));
  };
  Type whole = b.getIntegerType(8 * kPieceBytes);
  auto runPiece = [&](Value piece, ValueRange) {
    Value lane = b.mul(piece, lanes);
    Value start =
        b.read(b.advance(starts, b.div(lane, b.gang.chunk), sizeof(uint64_t)),
               b.pointerType());
    auto operands =
        llvm::map_to_vector(arrays, [&](GangBuilder::LaneArray array) {
          if (!array.element.isInteger(1))
            return b.read(locate(array, lane),
                          VectorType::get(lanes, array.element));
          return b.resize(b.read(locate(array, lane),
                                 VectorType::get(lanes, b.getI8Type())),
                          1);
        });
    Value old = modify(
        b.advance(start, b.rem(lane, b.gang.chunk), bytes), whole,
        [&](Value bits) -> Value {
          Value elements =
              LLVM::BitcastOp::create(b, VectorType::get(lanes, type), bits);
          return LLVM::BitcastOp::create(b, whole, update(elements, operands));
        });
    if (!op->use_empty())
      b.write(locate(olds, lane), old);
    return Values();
  };
  b.forEachLane(b.constant(b.getIntegerType(b.gang.width / lanes), -1), {},
                runPiece);
  return op->use_empty() ? Values() : Values(b.reload(olds));
}

void Atomic::run() {
  Values olds;
  if (b.gang.width == 1) {
    olds = {runOnce(llvm::map_to_vector(
        inputs, [&](Value input) { return values.base(input); }))};
  } else if (!b.isCompact && hasAdjacentLanes()) {
    auto runVectors = [&] { return contended ? runByPiece() : runByChunk(); };
    Value test = buildAdjacencyTest();
    olds = !test ? runVectors() : b.choosePath(test, runVectors, [&] {
      llvm::SaveAndRestore rare(values.onRarePath, true);
      return runByLane();
    });
    ptx::count(op, ptx::Optimization::VectorAtomics);
  } else {
    olds = runByLane();
  }
  if (!op->use_empty())
    values.define(op->getResult(0), olds);
}

namespace {
struct KindInfo {
  /// The CPU's instruction for it.
  std::optional<LLVM::AtomicBinOp> instruction;
  /// How lanes' operands combine, if they do.
  std::optional<ReduceKind> combination = {};
  /// What the runtime calls it.
  std::optional<abi::Reduction> reduction = {};
};
} // namespace

static KindInfo describe(AtomicKind kind) {
  using abi::Reduction;
  using LLVM::AtomicBinOp;
  switch (kind) {
  case AtomicKind::Add:
    return {AtomicBinOp::add, ReduceKind::Add, Reduction::Add};
  case AtomicKind::And:
    return {AtomicBinOp::_and, ReduceKind::And, Reduction::And};
  case AtomicKind::Or:
    return {AtomicBinOp::_or, ReduceKind::Or, Reduction::Or};
  case AtomicKind::Xor:
    return {AtomicBinOp::_xor, ReduceKind::Xor, Reduction::Xor};
  case AtomicKind::MinS:
    return {AtomicBinOp::min, ReduceKind::MinS, Reduction::MinS};
  case AtomicKind::MaxS:
    return {AtomicBinOp::max, ReduceKind::MaxS, Reduction::MaxS};
  case AtomicKind::MinU:
    return {AtomicBinOp::umin, ReduceKind::MinU, Reduction::MinU};
  case AtomicKind::MaxU:
    return {AtomicBinOp::umax, ReduceKind::MaxU, Reduction::MaxU};
  case AtomicKind::Exch:
    return {AtomicBinOp::xchg};
  case AtomicKind::Inc:
    return {AtomicBinOp::uinc_wrap};
  case AtomicKind::Dec:
    return {AtomicBinOp::udec_wrap};
  case AtomicKind::AddF:
    return {std::nullopt, std::nullopt, Reduction::AddF};
  }
  llvm_unreachable("unknown atomic operation");
}

/// `element`, or a vector of it as long as `model`.
static Type shapeLike(Type element, Value model) {
  auto vector = dyn_cast<VectorType>(model.getType());
  return vector ? vector.clone(element) : element;
}

static Value addFloats(GangBuilder &b, ptx::Space space, Value old,
                       Value value) {
  bool isSingle = GangBuilder::widthOf(old) == 32;
  Type type = shapeLike(isSingle ? b.getF32Type() : b.getF64Type(), old);
  auto flush = [&](Value x) -> Value {
    return isSingle && space == ptx::Space::Global ? ptx::FlushOp::create(b, x)
                                                   : x;
  };
  Value first = flush(b.bitcast(old, type));
  Value sum = arith::AddFOp::create(b, first, flush(b.bitcast(value, type)));
  return b.bitcast(flush(sum), old.getType());
}

static Value applyKind(GangBuilder &b, ptx::AtomicOp op, Value old,
                       Value value) {
  Value zero = b.zero(old.getType());
  switch (op.getKind()) {
  case AtomicKind::Exch:
    return value;
  case AtomicKind::Inc:
    return b.select(b.compare(Predicate::uge, old, value), zero, b.add(old, 1));
  case AtomicKind::Dec:
    return b.select(b.bitOr(b.compare(Predicate::eq, old, zero),
                            b.compare(Predicate::ugt, old, value)),
                    value, b.sub(old, 1));
  case AtomicKind::AddF:
    return addFloats(b, op.getSpace(), old, value);
  default:
    return combine(b, *describe(op.getKind()).combination, old, value);
  }
}

/// Rows stay together in the cache, and the planes of a grid fall apart even if
/// they are a power of two in size.
static Value findPlace(GangBuilder &b, Value address) {
  constexpr int64_t kGoldenStep = 1265L * abi::kReductionLineBytes;
  Value low = b.resize(address, 32);
  Value lap = b.shr(low, llvm::Log2_32(abi::kReductionCacheBytes));
  return b.bitAnd(b.add(b.mul(lap, kGoldenStep), low),
                  abi::kReductionCacheBytes - 1);
}

static void defer(Lowering &lowering, ptx::AtomicOp op) {
  using Record = abi::ReductionRecord;
  GangBuilder &b = lowering.b;
  LaneValues &values = lowering.values;
  Value record = b.scratch(sizeof(Record));
  auto set = [&](size_t offset, Value value) {
    b.write(b.advance(record, int64_t(offset)), value);
  };
  set(offsetof(Record, line), b.i32(ptx::getLine(op.getLoc())));
  set(offsetof(Record, form.kind),
      b.constant(b.getI8Type(), int64_t(*describe(op.getKind()).reduction)));
  set(offsetof(Record, form.bytes),
      b.constant(b.getI8Type(), ptx::getStoredBytes(op.getType())));

  Parts addresses = values.vectors(op.getAddress());
  Parts operands = b.forEachChunk([&](unsigned chunk) {
    return b.resize(values.vector(op.getValue(), chunk), 64);
  });
  Parts places = b.forEachChunk(
      [&](unsigned chunk) { return findPlace(b, addresses[chunk]); });
  std::array arrays = {
      std::pair(offsetof(Record, addresses), b.spill(addresses)),
      std::pair(offsetof(Record, operands), b.spill(operands)),
      std::pair(offsetof(Record, places), b.spill(places))};
  Value lanes = values.laneBits(op);
  LLVM::LLVMFuncOp callee = declareHostFunction(b, abi::kReduceFunction);
  for (int64_t first = 0; first < b.gang.width; first += Record::kMaxLanes) {
    set(offsetof(Record, lanes), b.resize(b.shr(lanes, first), 64));
    for (auto [offset, array] : arrays)
      set(offset,
          b.advance(array.pointer, first * ptx::getStoredBytes(array.element)));
    LLVM::CallOp::create(b, callee,
                         ValueRange{b.getContextPointer(), b.i32(0), record});
  }
}

void ptxjit::lowerAtomic(Lowering &lowering, ptx::AtomicOp op) {
  if (op->hasAttr(ptx::kDeferredAttr))
    return defer(lowering, op);
  KindInfo info = describe(op.getKind());
  auto update = [&](Value old, ValueRange inputs) {
    return applyKind(lowering.b, op, old, inputs.front());
  };
  Value value = op.getValue();
  Atomic atomic(lowering, op, value, update);
  atomic.instruction = info.instruction;
  if (atomic.hasOneAddress() && op->use_empty() && info.combination &&
      lowering.b.gang.width > 1) {
    atomic.runOnce(reduceLanes(lowering, *info.combination, value,
                               lowering.values.masks(op)));
    ptx::count(op, ptx::Optimization::CombinedAtomics);
  } else {
    atomic.run();
  }
}

void ptxjit::lowerAtomic(Lowering &lowering, ptx::AtomicUpdateOp op) {
  auto update = [&](Value old, ValueRange inputs) {
    Block &body = op.getBody().front();
    IRMapping mapping;
    mapping.map(body.getArgument(0), old);
    mapping.map(body.getArguments().drop_front(), inputs);
    for (Operation &step : body.without_terminator()) {
      Operation *copy = lowering.b.clone(step, mapping);
      for (Value result : copy->getResults())
        result.setType(shapeLike(result.getType(), old));
      if (auto constant = dyn_cast<arith::ConstantOp>(copy))
        if (auto vector = dyn_cast<VectorType>(constant.getType()))
          constant.setValueAttr(
              DenseElementsAttr::get(vector, Attribute(constant.getValue())));
    }
    return mapping.lookup(body.getTerminator()->getOperand(0));
  };
  Atomic(lowering, op, op.getInputs(), update).run();
}
