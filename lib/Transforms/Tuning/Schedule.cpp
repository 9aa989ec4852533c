//===- Schedule.cpp - Order ops for few spills ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Any order is valid that keeps each op behind its operands, and each access
// behind the earlier ones that it may conflict with. Fences, calls and ordered
// accesses stay where they are, and nothing passes them. A few such orders are
// tried, on a model of the registers.
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Dialect/PTX/Statistics.h"
#include "ptxjit/Target/TargetInfo.h"
#include "ptxjit/Transforms/Passes.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/IntEqClasses.h"

#include <deque>
#include <numeric>

namespace ptxjit {
#define GEN_PASS_DEF_SCHEDULE
#include "ptxjit/Transforms/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;

namespace {
/// The bytes that a plain load or store touches.
struct Footprint {
  static std::optional<Footprint> of(Operation *op);
  bool conflicts(const Footprint &other) const;

  /// What the pointer is derived from, and the variable that is added to that.
  Value object, index;
  /// Whether no pointer that derives from another such object leads here.
  bool isApart = false;
  bool writes = false;
  int64_t begin = 0, end = 0;
};

/// Indices of ops.
using Order = SmallVector<unsigned, 0>;

/// Schedules a run of ops that are pure, or are plain loads and stores.
class Scheduler {
public:
  Scheduler(ArrayRef<Operation *> ops, const CostModel &costs)
      : ops(ops), costs(costs) {}
  /// Returns whether the order has changed.
  bool run();

private:
  unsigned getRegisters(Value value) const;
  void numberVectors();
  SmallVector<double, 0> countSpills(const Order &order) const;
  double estimateCycles(const Order &order, ArrayRef<double> spills) const;
  void findDependences();
  Order findRoots() const;
  Order finishInGroups(ArrayRef<unsigned> roots, size_t group) const;

  struct Vector {
    unsigned registers;
    /// The op that gives it, if that is one of `ops`.
    std::optional<unsigned> definition;
    bool isUsedLater = false;
  };
  struct Node {
    /// Indices of `vectors`.
    SmallVector<unsigned, 3> reads, gives;
    /// The ops that must come earlier.
    SmallVector<unsigned, 3> needs;
  };

  ArrayRef<Operation *> ops;
  const CostModel &costs;
  DenseMap<Operation *, unsigned> indices;
  SmallVector<Vector, 0> vectors;
  SmallVector<Node, 0> nodes;
};
} // namespace

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

/// Whether `pointer` is the kernel's context, or a field of that.
static bool isInContext(Value pointer) {
  if (auto step = pointer.getDefiningOp<LLVM::GEPOp>())
    pointer = step.getBase();
  auto argument = dyn_cast<BlockArgument>(pointer);
  return argument && argument.getOwner()->isEntryBlock() &&
         cast<func::FuncOp>(argument.getOwner()->getParentOp()).isPublic();
}

std::optional<Footprint> Footprint::of(Operation *op) {
  Footprint bytes;
  Type type;
  auto isPlain = [](auto access) {
    return access && !access.getVolatile_() &&
           access.getOrdering() == LLVM::AtomicOrdering::not_atomic;
  };
  if (auto load = dyn_cast<LLVM::LoadOp>(op); isPlain(load)) {
    bytes.object = load.getAddr();
    type = load.getType();
  } else if (auto store = dyn_cast<LLVM::StoreOp>(op); isPlain(store)) {
    bytes.object = store.getAddr();
    bytes.writes = true;
    type = store.getValue().getType();
  } else if (auto load = dyn_cast<LLVM::MaskedLoadOp>(op)) {
    bytes.object = load.getData();
    type = load.getType();
  } else if (auto store = dyn_cast<LLVM::MaskedStoreOp>(op)) {
    bytes.object = store.getData();
    bytes.writes = true;
    type = store.getValue().getType();
  } else {
    return std::nullopt;
  }

  // Constant steps, and then any steps, lead back to the object.
  while (auto step = bytes.object.getDefiningOp<LLVM::GEPOp>()) {
    std::optional<int64_t> offset;
    if (!bytes.index && step.getElemType().isInteger(8))
      offset = step.getDynamicIndices().empty()
                   ? step.getRawConstantIndices().front()
                   : getConstantIntValue(step.getDynamicIndices().front());
    if (offset)
      bytes.begin += *offset;
    else if (!bytes.index)
      bytes.index = step;
    bytes.object = step.getBase();
  }
  bytes.end = bytes.begin + int64_t(DataLayout().getTypeSize(type));
  auto window = bytes.object.getDefiningOp<LLVM::LoadOp>();
  bytes.isApart = bytes.object.getDefiningOp<LLVM::AllocaOp>() ||
                  (window && isInContext(window.getAddr()));
  return bytes;
}

/// Whether two pointers are the same steps from the same object.
static bool isSamePointer(Value lhs, Value rhs, unsigned depth = 0) {
  constexpr unsigned kMaxDepth = 3;
  if (lhs == rhs)
    return true;
  Operation *left = lhs ? lhs.getDefiningOp() : nullptr;
  Operation *right = rhs ? rhs.getDefiningOp() : nullptr;
  return left && right && depth < kMaxDepth && isPure(left) &&
         left->getNumResults() == 1 &&
         OperationEquivalence::isEquivalentTo(
             left, right,
             [&](Value a, Value b) {
               return success(isSamePointer(a, b, depth + 1));
             },
             nullptr, OperationEquivalence::IgnoreLocations);
}

bool Footprint::conflicts(const Footprint &other) const {
  if ((!writes && !other.writes) ||
      (isApart && other.isApart && object != other.object))
    return false;
  return (begin < other.end && other.begin < end) ||
         !isSamePointer(object, other.object) ||
         !isSamePointer(index, other.index);
}

//===----------------------------------------------------------------------===//
// Registers
//===----------------------------------------------------------------------===//

unsigned Scheduler::getRegisters(Value value) const {
  auto type = dyn_cast<VectorType>(value.getType());
  // A constant is read from memory when it is needed.
  if (!type || matchPattern(value, m_Constant()) ||
      (type.getElementType().isInteger(1) && costs.hasMaskRegisters))
    return 0;
  Type element = type.getElementType();
  unsigned bits = element.isIntOrFloat() ? element.getIntOrFloatBitWidth() : 64;
  return llvm::divideCeil(type.getNumElements() * bits, 32 * costs.vectorLanes);
}

void Scheduler::numberVectors() {
  for (auto [index, op] : llvm::enumerate(ops))
    indices[op] = index;
  DenseMap<Value, unsigned> numbers;
  for (auto [index, op] : llvm::enumerate(ops)) {
    Node &node = nodes.emplace_back();
    for (Value operand : op->getOperands()) {
      if (unsigned registers = getRegisters(operand)) {
        auto [entry, isNew] = numbers.try_emplace(operand, vectors.size());
        if (isNew)
          vectors.push_back({registers, std::nullopt});
        node.reads.push_back(entry->second);
      }
    }
    for (Value result : op->getResults()) {
      if (unsigned registers = getRegisters(result)) {
        node.gives.push_back(numbers[result] = vectors.size());
        vectors.push_back(
            {registers, index,
             llvm::any_of(result.getUsers(), [&](Operation *user) {
               return !indices.contains(user);
             })});
      }
    }
  }
}

/// For each op in `order`, the cycles of its spills and reloads if, whenever a
/// register is needed, the vector that is used last makes room.
SmallVector<double, 0> Scheduler::countSpills(const Order &order) const {
  constexpr double kSpill = 0.75, kReload = 0.25;
  // When each vector is still to be read, the next time last.
  SmallVector<SmallVector<unsigned, 2>, 0> uses(vectors.size());
  BitVector inMemory(vectors.size());
  for (auto [index, vector] : llvm::enumerate(vectors)) {
    inMemory[index] = !vector.definition;
    if (vector.isUsedLater)
      uses[index].push_back(order.size());
  }
  for (unsigned time : llvm::reverse(llvm::seq<unsigned>(order.size())))
    for (unsigned vector : nodes[order[time]].reads)
      uses[vector].push_back(time);

  SmallVector<unsigned, 32> held;
  unsigned taken = 0;
  SmallVector<double, 0> cycles;
  auto release = [&](unsigned *entry) {
    taken -= vectors[*entry].registers;
    held.erase(entry);
  };
  auto hold = [&](unsigned vector) {
    if (uses[vector].empty())
      return;
    held.push_back(vector);
    taken += vectors[vector].registers;
    // One register is left for what passes through.
    while (taken >= costs.vectorRegisters) {
      unsigned *last = llvm::max_element(held, [&](unsigned a, unsigned b) {
        return uses[a].back() < uses[b].back();
      });
      if (!inMemory[*last])
        cycles.back() += kSpill * vectors[*last].registers;
      inMemory.set(*last);
      release(last);
    }
  };
  for (unsigned index : order) {
    cycles.push_back(0);
    for (unsigned vector : nodes[index].reads) {
      uses[vector].pop_back();
      if (unsigned *entry = llvm::find(held, vector); entry == held.end()) {
        cycles.back() += kReload * vectors[vector].registers;
        hold(vector);
      } else if (uses[vector].empty()) {
        release(entry);
      }
    }
    llvm::for_each(nodes[index].gives, hold);
  }
  return cycles;
}

/// Runs `order` on a CPU that starts two vector ops in a cycle, and looks only
/// so far ahead for those that are ready.
double Scheduler::estimateCycles(const Order &order,
                                 ArrayRef<double> spills) const {
  constexpr double kWindow = 48, kFloatLatency = 4;
  // The dialect's own arithmetic is yet to become a chain of several ops.
  constexpr double kExpansion = 6;
  SmallVector<double, 0> ready(vectors.size());
  // For each op in the window, when it starts and how much room it takes.
  std::deque<std::pair<double, double>> window;
  double now = 0, waiting = 0, end = 0;
  for (auto [index, spill] : llvm::zip(order, spills)) {
    const Node &node = nodes[index];
    Operation *op = ops[index];
    now += spill;
    if (node.reads.empty() || node.gives.empty())
      continue;
    double size = isa<ptx::PTXDialect>(op->getDialect()) ? kExpansion : 1;
    for (waiting += size; waiting > kWindow; window.pop_front()) {
      now = std::max(now, window.front().first);
      waiting -= window.front().second;
    }
    double start = now += size * vectors[node.gives.front()].registers / 2;
    for (unsigned vector : node.reads)
      start = std::max(start, ready[vector]);
    window.emplace_back(start, size);
    bool isFloat = getElementTypeOrSelf(op->getResult(0)).isFloat();
    for (unsigned vector : node.gives)
      ready[vector] = start + size * (isFloat ? kFloatLatency : 1);
    end = std::max(end, start);
  }
  return std::max(now, end);
}

//===----------------------------------------------------------------------===//
// Orders
//===----------------------------------------------------------------------===//

void Scheduler::findDependences() {
  SmallVector<std::pair<unsigned, Footprint>, 0> reads, writes;
  for (auto [index, op] : llvm::enumerate(ops)) {
    Node &node = nodes[index];
    for (Value operand : op->getOperands())
      if (auto found = indices.find(operand.getDefiningOp());
          found != indices.end())
        node.needs.push_back(found->second);
    std::optional<Footprint> bytes = Footprint::of(op);
    if (!bytes)
      continue;
    auto follow = [&](ArrayRef<std::pair<unsigned, Footprint>> accesses) {
      for (const auto &[earlier, other] : accesses)
        if (bytes->conflicts(other))
          node.needs.push_back(earlier);
    };
    follow(writes);
    if (bytes->writes)
      follow(reads);
    (bytes->writes ? writes : reads).emplace_back(index, *bytes);
  }
}

/// The ops whose results no other one uses. Those that have vectors in common,
/// which is mostly to say those of one chunk, stand together.
Order Scheduler::findRoots() const {
  llvm::IntEqClasses related(ops.size());
  Order roots;
  for (auto [index, op] : llvm::enumerate(ops)) {
    for (unsigned vector : nodes[index].reads)
      if (std::optional<unsigned> definition = vectors[vector].definition;
          definition && !isa<vector::BroadcastOp>(ops[*definition]))
        related.join(index, *definition);
    if (llvm::none_of(op->getUsers(),
                      [&](Operation *user) { return indices.contains(user); }))
      roots.push_back(index);
  }
  related.compress();
  llvm::sort(roots, [&](unsigned lhs, unsigned rhs) {
    return std::pair(related[lhs], lhs) < std::pair(related[rhs], rhs);
  });
  return roots;
}

/// Takes `group` roots at a time, with all that they still need.
Order Scheduler::finishInGroups(ArrayRef<unsigned> roots, size_t group) const {
  Order order;
  BitVector taken(ops.size());
  auto take = [&](unsigned index) {
    if (!taken[index])
      order.push_back(index);
    taken.set(index);
  };
  for (; !roots.empty(); roots = roots.drop_front(group)) {
    group = std::min(group, roots.size());
    size_t start = order.size();
    llvm::for_each(roots.take_front(group), take);
    for (size_t next = start; next < order.size(); ++next)
      llvm::for_each(nodes[order[next]].needs, take);
    llvm::sort(MutableArrayRef(order).drop_front(start));
  }
  return order;
}

bool Scheduler::run() {
  // The model is rough, so a small gain is none.
  constexpr double kMinGain = 1.1, kMinSpillCycles = 8;
  numberVectors();
  Order best(ops.size());
  std::iota(best.begin(), best.end(), 0);
  SmallVector<double, 0> spills = countSpills(best);
  if (llvm::sum_of(spills) < kMinSpillCycles)
    return false;
  double least = estimateCycles(best, spills) / kMinGain;

  findDependences();
  Order roots = findRoots();
  bool found = false;
  for (size_t group : {32, 24, 16, 12, 8, 6, 4, 3, 2, 1}) {
    if (group >= roots.size())
      continue;
    Order order = finishInGroups(roots, group);
    if (double cycles = estimateCycles(order, countSpills(order));
        cycles < least) {
      least = cycles;
      best = std::move(order);
      found = true;
    }
  }
  if (found) {
    Operation *end = ops.back()->getNextNode();
    for (unsigned index : best)
      ops[index]->moveBefore(end);
  }
  return found;
}

namespace {
struct SchedulePass : ptxjit::impl::ScheduleBase<SchedulePass> {
  void transform() override {
    func::FuncOp kernel = getOperation();
    const TargetInfo *target = TargetInfo::lookup(kernel);
    if (!target)
      return signalPassFailure();
    const CostModel &costs = target->getCosts();
    for (Block &block : kernel) {
      SmallVector<Operation *, 0> ops;
      size_t accesses = 0;
      for (Operation &op : block) {
        bool isAccess = Footprint::of(&op).has_value();
        accesses += isAccess;
        if ((isAccess || isMemoryEffectFree(&op)) && &op != &block.back() &&
            accesses <= budget::kScheduledAccesses) {
          ops.push_back(&op);
          continue;
        }
        if (ops.size() > costs.vectorRegisters && Scheduler(ops, costs).run())
          ptx::count(kernel, ptx::Optimization::ScheduledBlocks);
        ops.clear();
        accesses = 0;
      }
    }
  }
};
} // namespace
