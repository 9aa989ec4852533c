//===- MergeAccesses.cpp - Join a thread's adjacent accesses --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Within a basic block, a weak load may move up and a weak store down, unless
// it passes an access that may touch the same bytes, or anything else with an
// effect. Alignment has been checked by now, so a merged access needs none.
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Analysis/ShapeAnalysis.h"
#include "ptxjit/Dialect/PTX/Accesses.h"
#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"
#include "ptxjit/Transforms/Passes.h"
#include "ptxjit/Transforms/Utils.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace ptxjit {
#define GEN_PASS_DEF_MERGEACCESSES
#include "ptxjit/Transforms/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;

/// A longer record would hold too many vectors at once.
static constexpr int64_t kMaxValues = 16, kMaxBytes = 32;

namespace {
/// A weak load or store of the bytes from `root + begin` up to `root + end`.
struct Member {
  static std::optional<Member> match(Operation *op);
  bool overlaps(const Member &other) const {
    return begin < other.end && other.begin < end;
  }

  Operation *op;
  ptx::Access access;
  Value guard, root;
  int64_t begin, end, size;
};

/// Accesses of one kind, by one root, that may all be made at one time.
struct Group {
  const Member &first() const { return members.front(); }
  bool accepts(const Member &member) const;
  /// Whether the group must be closed before `op`.
  bool endsAt(Operation *op, const std::optional<Member> &member) const;

  SmallVector<Member, 2> members;
};

class Merger {
public:
  explicit Merger(const ShapeAnalysis &shapes) : shapes(shapes) {}
  void visit(Block &block);
  void rewrite();

private:
  int64_t getRoom(Value root) const;
  void close(Group &group);

  const ShapeAnalysis &shapes;
  /// Each is sorted by address, and is to become one access.
  SmallVector<SmallVector<Member, 2>, 0> records;
};
} // namespace

static ValueRange getValues(Operation *op) {
  auto store = dyn_cast<ptx::StoreOp>(op);
  return store ? ValueRange(store.getValues()) : op->getResults();
}

std::optional<Member> Member::match(Operation *op) {
  if (!isa<ptx::LoadOp, ptx::StoreOp>(op))
    return std::nullopt;
  ptx::Access access = ptx::getAccesses(op).front();
  if (!access.isWeak())
    return std::nullopt;
  Value root = access.address;
  int64_t begin = 0;
  while (auto sum = root.getDefiningOp<arith::AddIOp>()) {
    std::optional<int64_t> number = getConstantIntValue(sum.getRhs());
    if (!number || !llvm::isInt<24>(*number))
      break;
    begin += *number;
    root = sum.getLhs();
  }
  return Member{op,
                access,
                cast<ptx::GuardedOpInterface>(op).getGuard(),
                root,
                begin,
                begin + access.bytes,
                ptx::getStoredBytes(getValues(op).front().getType())};
}

bool Group::accepts(const Member &member) const {
  auto getKind = [](const Member &of) {
    return std::tuple(of.root, of.guard, of.size, of.access.space,
                      of.access.writes, of.access.isCoherent);
  };
  return getKind(member) == getKind(first());
}

bool Group::endsAt(Operation *op, const std::optional<Member> &member) const {
  // After a misaligned access, the launch has failed whatever else happens.
  if (auto trap = dyn_cast<ptx::TrapOp>(op))
    return trap.getFault() != ptx::Fault::Misaligned;
  if (!member)
    return !isMemoryEffectFree(op);

  const ptx::Access &own = first().access, &other = member->access;
  if (!(own.writes || other.writes) || !own.mayAlias(other.space) ||
      !own.isCoherent || !other.isCoherent)
    return false;
  // Threads of a warp may count on shared accesses being made in step.
  if (member->root != first().root || own.space != other.space ||
      (own.writes != other.writes && own.space != ptx::Space::Local))
    return true;
  return !own.writes || llvm::any_of(members, [&](const Member &earlier) {
    return earlier.overlaps(*member);
  });
}

/// The bytes at `root` that a thread has before those of the next lane start.
/// Where lanes' records overlap, each field is best moved on its own.
int64_t Merger::getRoom(Value root) const {
  LaneShape shape = shapes.getLattice().perChunk(shapes.get(root));
  if (shape.isIrregular())
    return kMaxBytes;
  if (!shape.pattern)
    return 0;
  uint64_t room = kMaxBytes;
  for (unsigned lane : llvm::seq(1U, shapes.getLattice().getGang().chunk))
    if (shape.offset(lane) != shape.offset(lane - 1))
      room = std::min(
          room, llvm::AbsoluteValue(int64_t(uint64_t(shape.offset(lane)) -
                                            uint64_t(shape.offset(lane - 1)))));
  return int64_t(room);
}

void Merger::close(Group &group) {
  if (group.members.size() == 1)
    return;
  int64_t size = group.first().size;
  int64_t room = std::min(getRoom(group.first().root), kMaxValues * size);
  // Loads may skip what lies between, as it is on the page of one of them.
  int64_t gap = group.first().access.writes ? 0 : 2 * size;
  llvm::sort(group.members, [](const Member &lhs, const Member &rhs) {
    return lhs.begin < rhs.begin;
  });
  for (ArrayRef<Member> rest = group.members; !rest.empty();) {
    int64_t begin = rest.front().begin, end = rest.front().end;
    size_t count = 1;
    for (const Member &next : rest.drop_front()) {
      if (next.begin > end + gap || next.end > begin + room ||
          (next.begin - begin) % size)
        break;
      end = std::max(end, next.end);
      ++count;
    }
    if (count > 1)
      records.emplace_back(rest.take_front(count));
    rest = rest.drop_front(count);
  }
}

void Merger::visit(Block &block) {
  SmallVector<Group> open;
  for (Operation &op : block) {
    if (isMemoryEffectFree(&op))
      continue;
    std::optional<Member> member = Member::match(&op);
    llvm::erase_if(open, [&](Group &group) {
      bool ends = group.endsAt(&op, member);
      if (ends)
        close(group);
      return ends;
    });
    if (!member || ptx::isReadOnly(member->access.space) ||
        !getRoom(member->root))
      continue;
    auto *group = llvm::find_if(
        open, [&](const Group &group) { return group.accepts(*member); });
    if (group == open.end()) {
      if (open.size() == budget::kOpenRecords) {
        close(open.front());
        open.erase(open.begin());
      }
      group = &open.emplace_back();
    }
    group->members.push_back(*member);
  }
  for (Group &group : open)
    close(group);
}

/// Loads take the place of the first of them, and stores of the last.
static void merge(ArrayRef<Member> record) {
  auto [first, last] =
      std::ranges::minmax(record, [](const Member &lhs, const Member &rhs) {
        return lhs.op->isBeforeInBlock(rhs.op);
      });
  const Member &stays = first.access.writes ? last : first;
  int64_t begin = record.front().begin, size = stays.size;
  int64_t end = std::ranges::max(record, {}, &Member::end).end;
  Type type = getValues(stays.op).front().getType();
  ptx::IntBuilder b(stays.op->getLoc(), stays.op);
  // An earlier merge may have replaced the root, but not this distance to it.
  Value address = b.add(cast<ptx::SpaceOpInterface>(stays.op).getAddress(),
                        begin - stays.begin);
  Value guard = cast<ptx::GuardedOpInterface>(stays.op).getGuard();

  if (stays.access.writes) {
    SmallVector<Value> values;
    for (const Member &member : record)
      for (Value value : getValues(member.op))
        values.push_back(b.bitcast(value, type));
    ptx::StoreOp::create(b, stays.access.space, ptx::Ordering::Weak, address,
                         values, guard);
    ptx::count(stays.op, ptx::Optimization::MergedStores);
  } else {
    auto load = ptx::LoadOp::create(
        b, SmallVector<Type>((end - begin) / size, type), stays.access.space,
        ptx::Ordering::Weak, address, guard);
    if (!stays.access.isCoherent)
      ptx::setIncoherent(load);
    for (const Member &member : record)
      for (OpResult old : member.op->getResults())
        old.replaceAllUsesWith(
            b.bitcast(load.getResult((member.begin - begin) / size +
                                     old.getResultNumber()),
                      old.getType()));
    ptx::count(stays.op, ptx::Optimization::MergedLoads);
  }
  for (const Member &member : record)
    member.op->erase();
}

void Merger::rewrite() {
  for (ArrayRef<Member> record : records)
    merge(record);
}

namespace {
struct MergeAccessesPass : ptxjit::impl::MergeAccessesBase<MergeAccessesPass> {
  void transform() override {
    func::FuncOp kernel = getOperation();
    if (ptx::Kernel(kernel).getGang().width == 1)
      return;
    normalizeLoops(kernel);
    FlowOrder order(kernel.getBody());
    ShapeAnalysis shapes(kernel, order);
    Merger merger(shapes);
    for (Block &block : kernel)
      merger.visit(block);
    merger.rewrite();
  }
};
} // namespace
