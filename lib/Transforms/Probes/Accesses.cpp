//===- Accesses.cpp - Probes in front of memory accesses ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Asking the runtime about each address would be slow, so a bounds probe comes
// with a range that is known to be valid: that of the object from which the
// address seems to be derived. A wrong guess costs only time.
//
//===----------------------------------------------------------------------===//

#include "Hazards.h"
#include "InsertProbes.h"
#include "ptxjit/ABI/Bulk.h"
#include "ptxjit/Dialect/PTX/Kernel.h"
#include "ptxjit/Dialect/PTX/PTXMatrixOps.h"
#include "ptxjit/Dialect/PTX/Utils/SharedFactor.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace ptxjit;
using abi::KnownRange;
using abi::ProbeSite;
using ptx::IntBuilder;
using ptx::Space;

namespace {

struct Access {
  Space space;
  Value address;
  size_t bytes;
  uint8_t flags;
  /// May be null.
  Value guard;
  /// For a write, as `abi::Probe::Access` describes it.
  SmallVector<Value, 2> data = {};
};

class AccessProber {
public:
  AccessProber(Operation *op, const InsertProbesOptions &options,
               std::optional<Hazards> &hazards)
      : op(op), options(options), hazards(hazards), b(op->getLoc(), op) {}

  void run();

private:
  void probe(const Access &access);
  void probeBounds(const Access &access, ProbeSite site);
  Value digestRow(ptx::StoreTilesOp store);
  void probeTiles();
  void probeProduct(ptx::WgmmaOp product);
  void probeCopy(ptx::CopyOp copy);
  SmallVector<Value, 2> pack(ValueRange values);
  Value restrict(Value guard, Value condition) {
    return guard ? b.bitAnd(guard, condition) : condition;
  }

  Operation *op;
  const InsertProbesOptions &options;
  /// Empty unless reads that cannot race may go unreported.
  std::optional<Hazards> &hazards;
  IntBuilder b;
};

} // namespace

void AccessProber::probeBounds(const Access &access, ProbeSite site) {
  site.kind = abi::Probe::Bounds;
  RangeTable ranges{options.paramBytes};
  Operation *origin =
      access.space == Space::Shared ? nullptr : findOrigin(access.address);
  auto variable = dyn_cast_if_present<ptx::VariableOp>(origin);
  Value start = b.i64(0), bytes = b.i64(0);
  if (variable && access.space != Space::Global) {
    site.flags |= ProbeSite::Exact;
    start = variable;
    if (access.space == Space::Generic)
      start = ptx::ToGenericOp::create(b, Space::Local, start);
    bytes = b.i64(variable.getSize());
  } else if (access.space == Space::Shared) {
    bytes = ranges.readBytes(b, KnownRange::Shared);
  } else if (access.space != Space::Local) {
    unsigned index = ranges.getIndex(origin);
    start = index == KnownRange::Shared
                ? ptx::ToGenericOp::create(b, Space::Shared, b.i32(0))
                : ranges.readStart(b, index);
    bytes = ranges.readBytes(b, index);
  }
  ptx::createProbe(b, site, {access.address, start, bytes}, access.guard);
}

void AccessProber::probe(const Access &access) {
  if (ptx::isReadOnly(access.space) || access.space == Space::Frame)
    return;
  ProbeSite site{.kind = abi::Probe::Access,
                 .flags = access.flags,
                 .size = static_cast<uint8_t>(access.bytes),
                 .place = ptx::getLine(op->getLoc())};
  if (ptx::isWindowed(access.space))
    site.space = access.space == Space::Shared ? abi::ProbeSpace::Shared
                                               : abi::ProbeSpace::Local;
  if (options.bounds)
    probeBounds(access, site);
  if (!(options.accesses || options.races) || access.space == Space::Local)
    return;
  Value guard = access.guard;
  if (hazards && access.flags == ProbeSite::Reads) {
    Value mayRace = hazards->mayRace(b, op, access.space, access.address);
    if (matchPattern(mayRace, m_Zero()))
      return;
    if (!matchPattern(mayRace, m_One()))
      guard = restrict(guard, mayRace);
  }
  SmallVector<Value> rows{access.address};
  rows.append(access.data);
  ptx::createProbe(b, site, rows, guard);
}

/// The bytes of `values`, 8 at a time.
SmallVector<Value, 2> AccessProber::pack(ValueRange values) {
  SmallVector<Value, 2> words;
  unsigned offset = 0;
  for (Value value : options.races ? values : ValueRange()) {
    unsigned bytes = ptx::getStoredBytes(value.getType());
    for (unsigned at = 0; at < bytes; at += 8, offset += std::min(bytes, 8U)) {
      Value piece = b.resize(b.shr(b.bits(value), 8 * at), 64);
      if (offset % 8 == 0)
        words.push_back(piece);
      else
        words.back() = b.bitOr(words.back(), b.shl(piece, offset % 8 * 8));
    }
  }
  return words;
}

/// For an op that makes one access.
static Access describe(Operation *op, uint8_t flags) {
  ptx::Access access = ptx::getAccesses(op).front();
  if (!access.isWeak())
    flags |= ProbeSite::Strong | (op->use_empty() ? 0 : ProbeSite::Observes);
  if (access.releases())
    flags |= ProbeSite::Releases;
  if (isMbarrierAccess(op))
    flags |= ProbeSite::InMbarrier;
  else if (StringRef name = getInstructionName(op);
           name.contains(".async") || name.starts_with("wgmma"))
    flags |= ProbeSite::Async;
  return {access.space, access.address, access.bytes, flags,
          cast<ptx::GuardedOpInterface>(op).getGuard()};
}

/// What stands for the bytes of a lane's row. Those come from several lanes, so
/// it is a hash of all that the warp stores, and of the row's place in that.
Value AccessProber::digestRow(ptx::StoreTilesOp store) {
  constexpr int64_t kOdd = 0x2545f491;
  Value lane = ptx::LaneIdOp::create(b), hash = lane;
  for (Value tile : store.getTiles()) {
    hash = b.mul(b.bitXor(hash, tile), kOdd);
    hash = b.bitXor(hash, b.shr(hash, 15));
  }
  hash = ptx::ReduceOp::create(b, b.i32(-1), ptx::ReduceKind::Add, hash,
                               store.getGuard());
  hash = b.mul(b.add(hash, lane), kOdd);
  return b.pack({hash, hash});
}

void AccessProber::probeTiles() {
  Access access = describe(op, ProbeSite::Reads);
  if (Value givesRow = cast<ptx::AccessOpInterface>(op).buildCondition(
          b, ptx::getAccesses(op).front()))
    access.guard = restrict(access.guard, givesRow);
  if (auto store = dyn_cast<ptx::StoreTilesOp>(op)) {
    access.flags = ProbeSite::Writes;
    if (options.races)
      access.data.assign(2, digestRow(store));
  }
  probe(access);
}

void AccessProber::probeProduct(ptx::WgmmaOp product) {
  Access access = describe(op, ProbeSite::Reads);
  for (Value row : ptx::buildRows(b, product)) {
    access.address = row;
    probe(access);
  }
}

void AccessProber::probeCopy(ptx::CopyOp copy) {
  // A source that is cut short is checked only for its first byte.
  Value whole = b.compare(IntBuilder::Predicate::uge, copy.getAvailable(),
                          copy.getSize());
  Value some = b.compare(IntBuilder::Predicate::ne, copy.getAvailable(), 0);
  probe({Space::Global, copy.getSource(), copy.getSize(), ProbeSite::Reads,
         restrict(copy.getGuard(), whole)});
  if (getConstantIntValue(copy.getAvailable()) != copy.getSize())
    probe({Space::Global, copy.getSource(), 1, ProbeSite::Reads,
           restrict(copy.getGuard(), b.bitAnd(some, b.bitNot(whole)))});
  Value low = b.resize(b.resize(copy.getSource(), 32), 64);
  Value token = b.select(some, b.bitOr(low, b.shl(low, 32)), b.i64(0));
  probe({Space::Shared,
         copy.getTarget(),
         copy.getSize(),
         ProbeSite::Writes | ProbeSite::Async,
         copy.getGuard(),
         {token, token}});
  if (options.races)
    ptx::createProbe(b,
                     {.kind = abi::Probe::StartCopy,
                      .space = abi::ProbeSpace::Shared,
                      .size = static_cast<uint8_t>(copy.getSize()),
                      .place = ptx::getLine(op->getLoc())},
                     {copy.getTarget(), token}, copy.getGuard());
}

void AccessProber::run() {
  TypeSwitch<Operation *>(op)
      .Case([&](ptx::StoreOp store) {
        Access access = describe(op, ProbeSite::Writes);
        access.data = pack(store.getValues());
        probe(access);
      })
      .Case([&](ptx::MbarrierInitOp init) {
        // The count decides all that it writes.
        Access access = describe(op, ProbeSite::Writes);
        access.data = pack({init.getCount(), init.getCount()});
        probe(access);
      })
      .Case([&](ptx::SpaceOpInterface) {
        constexpr uint8_t kUpdates =
            ProbeSite::Reads | ProbeSite::Writes | ProbeSite::Strong;
        bool updates = ptx::getAccesses(op).front().writes;
        probe(describe(op, updates ? kUpdates : uint8_t{ProbeSite::Reads}));
      })
      .Case<ptx::LoadTilesOp, ptx::StoreTilesOp>([&](auto) { probeTiles(); })
      .Case([&](ptx::WgmmaOp product) { probeProduct(product); })
      .Case([&](ptx::CopyOp copy) { probeCopy(copy); });
}

/// Whether `op` shows that memory may change other than by the block's own
/// accesses.
static bool hasHiddenAccesses(Operation &op) {
  if (auto call = dyn_cast<ptx::HostCallOp>(op))
    return call.getCallee() == abi::kBulkFunction ||
           call.getCallee() == abi::kTensorFunction;
  auto special = dyn_cast<ptx::SpecialRegisterOp>(op);
  return special && special.getReg() == ptx::SpecialRegister::ClusterRank;
}

void ptxjit::probeAccesses(func::FuncOp function,
                           const InsertProbesOptions &options) {
  std::optional<Hazards> hazards;
  if (options.races && !options.accesses &&
      llvm::none_of(function.getOps(), hasHiddenAccesses))
    hazards.emplace(function, RangeTable{options.paramBytes});
  for (Operation &op : function.getOps())
    if (isa<ptx::AccessOpInterface>(op))
      AccessProber(&op, options, hazards).run();
}
