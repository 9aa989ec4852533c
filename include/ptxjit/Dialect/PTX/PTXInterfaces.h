//===- PTXInterfaces.h - What passes may ask of an op ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_DIALECT_PTX_PTXINTERFACES_H
#define PTXJIT_DIALECT_PTX_PTXINTERFACES_H

#include "ptxjit/ABI/Kernel.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/OpImplementation.h"

#include "ptxjit/Dialect/PTX/PTXAttrEnums.h.inc"
#include "ptxjit/Dialect/PTX/PTXEnums.h.inc"

namespace ptxjit::ptx {

/// An op may be there up to the stage `last`.
struct Lifetime {
  Stage last;
  llvm::StringRef loweredBy;
};

/// One range of memory that a thread reads, writes or both.
struct Access {
  /// Whether threads can use it to talk to each other.
  bool isVisible() const {
    return isCoherent &&
           llvm::is_contained({Space::Generic, Space::Global, Space::Shared},
                              space);
  }
  bool isWeak() const { return ordering == Ordering::Weak; }
  bool releases() const {
    return llvm::is_contained(
        {Ordering::Release, Ordering::AcqRel, Ordering::SeqCst}, ordering);
  }
  bool mayAlias(Space other) const {
    return space == other || space == Space::Generic || other == Space::Generic;
  }

  Space space;
  mlir::Value address;
  unsigned bytes;
  bool reads, writes;
  Ordering ordering = Ordering::Weak;
  bool isCoherent = true;
};

using Accesses = llvm::SmallVector<Access, 2>;

/// How an op involves other threads.
enum class Sync : uint8_t {
  None,
  /// It orders the thread's accesses as others see them, and waits for nobody.
  Fence,
  /// Threads perform it in turn, and their order can be seen from outside.
  Turns,
  /// It tells which lanes of the warp execute it together.
  ActiveLanes,
  /// It waits for the lanes that it names, and exchanges data with them.
  MemberLanes,
  /// It computes on the registers of all 32 lanes at once, as `mma` does, and
  /// the program promises that the whole warp executes it together.
  WholeWarp,
  /// It waits for, or is counted by, other threads of the block.
  Barrier
};

namespace trait {

/// Threads get different results even when they pass the same operands.
template <typename ConcreteType>
class PerThread : public mlir::OpTrait::TraitBase<ConcreteType, PerThread> {};

// By these, `PTX_Until` and `PTX_Syncs` give an op their methods.
template <typename ConcreteType>
class Transient : public mlir::OpTrait::TraitBase<ConcreteType, Transient> {};
template <typename ConcreteType>
class Synchronizing
    : public mlir::OpTrait::TraitBase<ConcreteType, Synchronizing> {};

} // namespace trait
} // namespace ptxjit::ptx

#include "ptxjit/Dialect/PTX/PTXInterfaces.h.inc"

namespace ptxjit::ptx {

inline Accesses getAccesses(mlir::Operation *op) {
  auto access = mlir::dyn_cast<AccessOpInterface>(op);
  return access ? access.getAccesses() : Accesses();
}

/// Whether `op` only reads or only writes, through one address of its own
/// thread.
inline bool isLoadOrStore(mlir::Operation *op) {
  if (!mlir::isa<SpaceOpInterface>(op))
    return false;
  Access access = getAccesses(op).front();
  return access.reads != access.writes;
}

/// Whether `op` takes what it reads to another place in memory, in its own
/// time.
inline bool isCopy(mlir::Operation *op) { return getAccesses(op).size() > 1; }

inline Sync getSync(mlir::Operation *op) {
  auto sync = mlir::dyn_cast<SyncOpInterface>(op);
  return sync ? sync.getSync() : Sync::None;
}

inline bool isBarrier(mlir::Operation *op) {
  return getSync(op) == Sync::Barrier;
}
inline bool isWarpCollective(mlir::Operation *op) {
  return getSync(op) == Sync::MemberLanes;
}
inline bool needsWholeWarp(mlir::Operation *op) {
  return getSync(op) == Sync::WholeWarp;
}

/// Whether `op` is a meeting of lanes that also orders their accesses.
inline bool isWarpBarrier(mlir::Operation *op) {
  return isWarpCollective(op) && mlir::cast<SyncOpInterface>(op).ordersMemory();
}

} // namespace ptxjit::ptx

#endif // PTXJIT_DIALECT_PTX_PTXINTERFACES_H
