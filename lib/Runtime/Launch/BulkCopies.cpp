//===- BulkCopies.cpp - Bulk and tensor copies ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These run inside a `FaultGuard`, which catches a bad global address.
//
//===----------------------------------------------------------------------===//

#include "BulkCopies.h"

#include "BulkReductions.h"
#include "Faults.h"
#include "GridLaunch.h"
#include "LaneSets.h"
#include "Observer.h"
#include "TensorRuns.h"
#include "ptxjit/ABI/Mbarrier.h"

#include "llvm/ADT/STLExtras.h"

#include <cstring>

namespace ptxjit::runtime {

using abi::ElementType;
using abi::kPieceBytes;
using abi::TensorMap;
using Route = abi::BulkSite::Route;

static constexpr unsigned kTileAlignment = 128;
static constexpr int64_t kRankBytes = int64_t{1} << abi::kRankShift;

namespace {
/// What all copies do, whichever bytes they take.
class Copy {
public:
  Copy(abi::BlockContext *context, uint32_t thread,
       const abi::BulkInputs &inputs)
      : block(*static_cast<ObservedBlock *>(context)), thread(thread),
        inputs(inputs) {
    block.copyLine = inputs.site.line;
  }
  ~Copy() { block.copyLine = 0; }

  void require(bool holds, ErrorCode code, const char *what) const;
  void requireAligned(uint64_t address, unsigned alignment) const {
    require(address % alignment == 0, ErrorCode::MisalignedAddress,
            "misaligned access");
  }
  /// The host address of `bytes` of any block's shared memory.
  char *locate(int64_t offset, uint64_t bytes) const;

  /// Copies the runs that `forEachRun` gives. They lie within `extent` bytes of
  /// shared memory, and count as `bytes`.
  template <typename ForEachRun>
  void run(uint64_t extent, uint64_t bytes, ForEachRun forEachRun);

  ElementType type = ElementType::U8;
  unsigned swizzleBytes = 0;
  /// What elements outside a tensor are loaded as, in each 16 bits.
  uint16_t fill = 0;
  const TensorMap *map = nullptr;

private:
  template <typename Visit>
  void forEachPiece(char *tile, CopyRun run, Visit visit) const;
  void load(char *tile, CopyRun run) const;
  void loadInGeneral(char *tile, CopyRun run) const;
  void store(char *tile, CopyRun run) const;
  template <typename ForEachRun>
  void announce(char *tile, char *barrier, ForEachRun forEachRun) const;
  void announceAccess(const char *address, size_t bytes, uint8_t flags,
                      const char *data) const;
  void announce(abi::Probe kind, uint8_t flags, size_t bytes,
                std::array<uint64_t, 3> values) const;

  ObservedBlock &block;
  const uint32_t thread;
  const abi::BulkInputs &inputs;
  BulkReduction reduction = nullptr;
};
} // namespace

void Copy::require(bool holds, ErrorCode code, const char *what) const {
  if (holds)
    return;
  const GridLaunch &launch = *block.launch;
  block.failure = {
      code, describeEvent(launch, block, thread,
                          launch.code.getCurrentLine(inputs.site.line), what)};
  FaultGuard::abandon();
}

char *Copy::locate(int64_t offset, uint64_t bytes) const {
  uint64_t address = offset + (block.clusterRank * kRankBytes);
  require(address / kRankBytes < block.blocksTogether &&
              (address % kRankBytes) + bytes <= abi::kSharedWindowBytes,
          ErrorCode::IllegalAddress, "copy outside shared memory");
  return block.shared + offset;
}

/// A swizzle flips bits 4 and up of an address by bits 7 and up.
static auto makeSwizzle(unsigned bytes) {
  return [mask = uintptr_t{bytes - kPieceBytes}](uintptr_t address) {
    return reinterpret_cast<char *>(address ^ (address >> 3 & mask));
  };
}

/// Calls `visit(shared, at, bytes)` for the parts of `run` that the swizzle
/// leaves whole.
template <typename Visit>
void Copy::forEachPiece(char *tile, CopyRun run, Visit visit) const {
  if (!swizzleBytes)
    return visit(tile + run.offset, 0, run.bytes);
  uintptr_t start = reinterpret_cast<uintptr_t>(tile) + run.offset;
  auto place = makeSwizzle(swizzleBytes);
  // A run starts on a piece, unless it is the fill behind a row's end.
  uint32_t at = std::min<uint32_t>(-start % kPieceBytes, run.bytes);
  if (at)
    visit(place(start), 0, at);
  for (; at + kPieceBytes <= run.bytes; at += kPieceBytes)
    visit(place(start + at), at, kPieceBytes);
  if (at < run.bytes)
    visit(place(start + at), at, run.bytes - at);
}

/// Copies up to a piece of floats, and rounds them to nearest even.
static void copyAsTF32(char *to, const char *from, size_t bytes) {
  using Piece [[gnu::vector_size(kPieceBytes)]] = uint32_t;
  constexpr uint32_t kDropped = 13, kLast = 1 << kDropped,
                     kInfinity = 0x7f800000;
  Piece bits = {};
  std::memcpy(&bits, from, bytes);
  bits = (bits & INT32_MAX) > kInfinity
             ? INT32_MAX
             : bits + ((kLast / 2) - 1) + (bits >> kDropped & 1);
  bits &= -kLast;
  std::memcpy(to, &bits, bytes);
}

/// The usual row, of whole pieces that are swizzled and at most rounded.
inline void Copy::load(char *tile, CopyRun run) const {
  if (!swizzleBytes || !run.other || reduction ||
      (run.offset | run.bytes) % kPieceBytes)
    return loadInGeneral(tile, run);
  auto copyPieces = [&](auto copy) {
    uintptr_t to = reinterpret_cast<uintptr_t>(tile) + run.offset;
    auto place = makeSwizzle(swizzleBytes);
    for (uint32_t at = 0; at < run.bytes; at += kPieceBytes, to += kPieceBytes)
      copy(place(to), run.other + at);
  };
  if (type >= ElementType::TF32)
    return copyPieces(
        [](char *to, const char *from) { copyAsTF32(to, from, kPieceBytes); });
  copyPieces(
      [](char *to, const char *from) { std::memcpy(to, from, kPieceBytes); });
}

void Copy::loadInGeneral(char *tile, CopyRun run) const {
  if (!run.other)
    return forEachPiece(tile, run, [&](char *to, size_t, size_t bytes) {
      if (fill)
        std::fill_n(reinterpret_cast<uint16_t *>(to), bytes / 2, fill);
      else
        std::memset(to, 0, bytes);
    });
  if (reduction)
    return reduction(tile + run.offset, run.other, run.bytes);
  forEachPiece(tile, run, [&](char *to, size_t at, size_t bytes) {
    if (type < ElementType::TF32)
      std::memmove(to, run.other + at, bytes);
    else
      for (size_t done = 0; done < bytes; done += kPieceBytes)
        copyAsTF32(to + done, run.other + at + done,
                   std::min<size_t>(bytes - done, kPieceBytes));
  });
}

void Copy::store(char *tile, CopyRun run) const {
  if (!run.other)
    return;
  forEachPiece(tile, run, [&](const char *from, size_t at, size_t bytes) {
    if (reduction)
      reduction(run.other + at, from, bytes);
    else
      std::memmove(run.other + at, from, bytes);
  });
}

void Copy::announce(abi::Probe kind, uint8_t flags, size_t bytes,
                    std::array<uint64_t, 3> values) const {
  unsigned lane = thread % abi::kWarpSize;
  Observation probe = {{{kind, flags, abi::ProbeSpace::Generic,
                         static_cast<uint8_t>(bytes), inputs.site.line},
                        uint64_t{1} << lane,
                        {}},
                       block,
                       thread / abi::kWarpSize};
  for (auto [row, value] : llvm::zip(probe.rows, values))
    row = &value - lane;
  block.notify(probe);
}

/// `data` is what a write will store, if that is known.
void Copy::announceAccess(const char *address, size_t bytes, uint8_t flags,
                          const char *data) const {
  for (size_t at = 0, size = 0; at < bytes; at += size) {
    std::array<uint64_t, 3> values = {
        reinterpret_cast<uintptr_t>(address + at)};
    size = std::min<size_t>(std::bit_floor(bytes - at),
                            llvm::MinAlign(values[0], kPieceBytes));
    announce(abi::Probe::Bounds, flags, size, values);
    if (data)
      std::memcpy(&values[1], data + at, size);
    announce(abi::Probe::Access, flags, size, values);
  }
}

/// Tells the observers all that the copy is about to do, as probes would.
template <typename ForEachRun>
void Copy::announce(char *tile, char *barrier, ForEachRun forEachRun) const {
  using Site = abi::ProbeSite;
  constexpr uint8_t kReads = Site::Reads | Site::Async;
  constexpr uint8_t kUpdates = Site::Reads | Site::Writes | Site::Strong;
  uint8_t writes = (reduction ? kUpdates : Site::Writes) | Site::Async;
  announce(
      abi::Probe::StartBulk, barrier ? Site::Writes : 0, 0,
      {reinterpret_cast<uintptr_t>(barrier), reinterpret_cast<uintptr_t>(map)});
  forEachRun([&](CopyRun run) {
    forEachPiece(tile, run, [&](char *piece, size_t at, size_t bytes) {
      char *other = run.other ? run.other + at : nullptr;
      auto [from, to] =
          barrier ? std::pair(other, piece) : std::pair(piece, other);
      if (from && to)
        announceAccess(from, bytes, kReads, nullptr);
      if (to)
        announceAccess(to, bytes, writes, from);
    });
  });
  if (!barrier)
    return;
  announce(abi::Probe::ChangeMbarrier, 0, 0,
           {reinterpret_cast<uintptr_t>(barrier)});
  announceAccess(barrier, sizeof(abi::Mbarrier), kUpdates | Site::InMbarrier,
                 nullptr);
}

template <typename ForEachRun>
void Copy::run(uint64_t extent, uint64_t bytes, ForEachRun forEachRun) {
  if (inputs.site.op != abi::BulkOp::Copy) {
    reduction = findBulkReduction(inputs.site.op, type);
    require(reduction, ErrorCode::IllegalInstruction,
            "reduction that does not take the tensor's type");
  }
  bool isChecked = !block.observers.empty();
  if (inputs.site.route == Route::Store) {
    char *tile = locate(inputs.shared, extent);
    if (isChecked)
      announce(tile, nullptr, forEachRun);
    return forEachRun([&](CopyRun run) { store(tile, run); });
  }

  requireAligned(inputs.barrier, sizeof(abi::Mbarrier));
  auto deliver = [&](int64_t shared, int64_t barrier) {
    char *tile = locate(shared, extent);
    char *signal = locate(barrier, sizeof(abi::Mbarrier));
    if (isChecked)
      announce(tile, signal, forEachRun);
    forEachRun([&](CopyRun run) { load(tile, run); });
    reinterpret_cast<abi::Mbarrier *>(signal)->complete(bytes);
  };
  if (inputs.ranks == abi::BulkInputs::kOneBlock)
    return deliver(inputs.shared, inputs.barrier);
  forEachMember(inputs.ranks, [&](int64_t rank) {
    int64_t start = (rank - block.clusterRank) * kRankBytes;
    deliver(start + (inputs.shared & (kRankBytes - 1)),
            start + (inputs.barrier & (kRankBytes - 1)));
  });
}

uint64_t copyBytes(abi::BlockContext *block, uint32_t thread,
                   const uint64_t *inputs) {
  const auto &given = *reinterpret_cast<const abi::LinearInputs *>(inputs);
  Copy copy(block, thread, given);
  copy.type = given.site.type;
  copy.requireAligned(given.shared | given.other | given.bytes, kPieceBytes);
  char *other =
      given.site.route == Route::WithinCluster
          ? copy.locate(static_cast<int64_t>(given.other), given.bytes)
          : reinterpret_cast<char *>(given.other);
  copy.require(other || !given.bytes, ErrorCode::IllegalAddress,
               "invalid access to address 0x0");
  // The bytes that are left out may get any value, and keep theirs.
  uint32_t begin = std::min(given.head, given.bytes);
  uint32_t end = given.bytes - std::min(given.tail, given.bytes - begin);
  copy.run(given.bytes, given.bytes, [&](auto visit) {
    if (given.byteMask == UINT16_MAX)
      return visit(CopyRun{other + begin, begin, end - begin});
    for (uint32_t at = begin; at < end; ++at)
      if (given.byteMask >> at % kPieceBytes & 1)
        visit(CopyRun{other + at, at, 1});
  });
  return 0;
}

/// What a GPU has against the place where the copy starts, or null.
static const char *checkStart(const TensorMap &map,
                              const abi::TensorInputs &given) {
  bool stores = given.site.route == Route::Store;
  if (given.coordinates[0] * map.getUnitBytes() % kPieceBytes)
    return "tensor copy whose rows do not start on 16 bytes";
  for (unsigned axis = 0; stores && axis < map.getRank(); ++axis)
    if (given.coordinates[axis] < 0)
      return "tensor store at a negative coordinate";
  for (unsigned index = 0; map.pixels && index + 2 < map.getRank(); ++index) {
    unsigned axis = map.getPixelAxis(index);
    int64_t lower = map.lowerCorner[index], upper = map.upperCorner[index];
    if (stores && (lower < 0 || upper > 0))
      return "im2col store whose corners lie outside the image";
    if (given.coordinates[axis] < lower ||
        given.coordinates[axis] > map.lastIndex[axis] + upper)
      return "im2col copy that starts outside its corners";
  }
  return nullptr;
}

/// What keeps `map` from serving the copy, or null.
static const char *findProblem(const TensorMap &map,
                               const abi::TensorInputs &given) {
  if (map.type > ElementType::Last || map.swizzle > TensorMap::kLastSwizzle ||
      map.interleave > TensorMap::kLastInterleave || map.atomicity)
    return "tensor map that is invalid, or has a type or a swizzle of a GPU "
           "after sm_90,";
  if (map.getRank() != given.site.rank)
    return "tensor map of another rank";
  if ((map.pixels != 0) != (given.site.mode == abi::BulkSite::Mode::Im2col))
    return "tensor map for another mode of copy";
  unsigned rowBytes = (map.lastInBox[0] + 1) * map.getUnitBytes();
  if (!map.address || rowBytes % kPieceBytes ||
      (!map.interleave && map.swizzle && rowBytes > map.getSwizzleBytes()))
    return "invalid tensor map";
  return checkStart(map, given);
}

uint64_t copyTensor(abi::BlockContext *block, uint32_t thread,
                    const uint64_t *inputs) {
  const auto &given = *reinterpret_cast<const abi::TensorInputs *>(inputs);
  Copy copy(block, thread, given);
  copy.requireAligned(reinterpret_cast<uintptr_t>(given.map),
                      alignof(TensorMap));
  copy.requireAligned(given.shared, kTileAlignment);
  TensorMap map = *given.map;
  const char *problem = findProblem(map, given);
  copy.require(!problem, ErrorCode::IllegalInstruction, problem);
  copy.requireAligned(map.address, kPieceBytes);
  // A GPU has no room for these bits.
  for (uint64_t &stride : map.strides)
    stride &= -uint64_t{kPieceBytes};

  copy.map = given.map;
  copy.type = map.type;
  copy.swizzleBytes = map.getSwizzleBytes();
  copy.fill = map.fillsWithNaN && abi::isFloat(map.type) ? 0x7ff7 : 0;
  TensorRuns runs(map, given);
  copy.run(runs.getExtent(), runs.countBytes(),
           [&](auto visit) { runs.forEach(visit); });
  return 0;
}

} // namespace ptxjit::runtime
