//===- Lowering.h - Vector code for each family of ops --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CONVERSION_GANGTOVECTOR_LOWERING_H
#define PTXJIT_LIB_CONVERSION_GANGTOVECTOR_LOWERING_H

#include "Conversion/Lanes/LaneValues.h"
#include "ptxjit/Dialect/PTX/PTXMatrixOps.h"
#include "ptxjit/Target/CostModel.h"

namespace ptxjit {

/// What the lowering of any op works with.
struct Lowering {
  GangBuilder &b;
  LaneValues &values;
  const CostModel &costs;
  /// What `findUntransposedAccesses` gives.
  llvm::DenseSet<mlir::Operation *> untransposed;
  /// Whether a shape that is not certain is worth a test.
  bool testsShapes = true;
  /// In compact code, the block that reports all faults.
  mlir::Block *trap = nullptr;
};

void lowerLoad(Lowering &lowering, ptx::LoadOp op);
void lowerStore(Lowering &lowering, ptx::StoreOp op);
void lowerCopy(Lowering &lowering, ptx::CopyOp op);
void lowerPrefetch(Lowering &lowering, ptx::PrefetchOp op);
void lowerAtomic(Lowering &lowering, ptx::AtomicOp op);
void lowerAtomic(Lowering &lowering, ptx::AtomicUpdateOp op);
/// Keeps accesses from moving across this point in ways that `ordering`
/// forbids.
void buildFence(GangBuilder &b, ptx::Ordering ordering);

/// For a collective or `ptx.activemask`.
void lowerWarpOp(Lowering &lowering, mlir::Operation *op);
/// Combines the lanes of `value` that `masks` select into one scalar.
mlir::Value reduceLanes(Lowering &lowering, ptx::ReduceKind kind,
                        mlir::Value value, llvm::ArrayRef<mlir::Value> masks);
mlir::Value combine(GangBuilder &b, ptx::ReduceKind kind, mlir::Value lhs,
                    mlir::Value rhs);

// The ops that deal with the runtime.
mlir::LLVM::LLVMFuncOp declareHostFunction(GangBuilder &b,
                                           llvm::StringRef callee);
void lowerSpecialRegister(Lowering &lowering, ptx::SpecialRegisterOp op);
void lowerTrap(Lowering &lowering, ptx::TrapOp op);
void lowerHostCall(Lowering &lowering, ptx::HostCallOp op);
void lowerProbe(Lowering &lowering, ptx::HostCallOp op,
                mlir::LLVM::LLVMFuncOp callee);

} // namespace ptxjit

#endif // PTXJIT_LIB_CONVERSION_GANGTOVECTOR_LOWERING_H
