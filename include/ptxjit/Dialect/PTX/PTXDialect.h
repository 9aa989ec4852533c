//===- PTXDialect.h - The ptx dialect -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_DIALECT_PTX_PTXDIALECT_H
#define PTXJIT_DIALECT_PTX_PTXDIALECT_H

#include "ptxjit/Dialect/PTX/PTXInterfaces.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "ptxjit/Dialect/PTX/PTXDialect.h.inc"
#include "ptxjit/Dialect/PTX/PTXMathEnums.h.inc"

#define GET_OP_CLASSES
#include "ptxjit/Dialect/PTX/PTXOps.h.inc"
#define GET_OP_CLASSES
#include "ptxjit/Dialect/PTX/PTXMathOps.h.inc"

namespace ptxjit::ptx {

/// Whether addresses in `space` are 32-bit offsets, not host addresses.
inline bool isWindowed(Space space) {
  return space != Space::Generic && space != Space::Global;
}

/// Whether nothing changes `space` during a launch.
inline bool isReadOnly(Space space) {
  return space == Space::Const || space == Space::Param;
}

/// The three components of a special register.
using Axes = std::array<SpecialRegister, 3>;
inline constexpr Axes kThreadIndex = {
    SpecialRegister::TidX, SpecialRegister::TidY, SpecialRegister::TidZ};
inline constexpr Axes kBlockExtent = {
    SpecialRegister::NtidX, SpecialRegister::NtidY, SpecialRegister::NtidZ};
inline constexpr Axes kBlockIndex = {
    SpecialRegister::CtaidX, SpecialRegister::CtaidY, SpecialRegister::CtaidZ};
inline constexpr Axes kGridExtent = {SpecialRegister::NctaidX,
                                     SpecialRegister::NctaidY,
                                     SpecialRegister::NctaidZ};

/// Whether `op`, which may be null, reads one of `axes`.
inline bool readsAxis(mlir::Operation *op, const Axes &axes) {
  auto special = mlir::dyn_cast_if_present<SpecialRegisterOp>(op);
  return special && llvm::is_contained(axes, special.getReg());
}

} // namespace ptxjit::ptx

#endif // PTXJIT_DIALECT_PTX_PTXDIALECT_H
