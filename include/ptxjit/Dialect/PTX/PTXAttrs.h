//===- PTXAttrs.h - The attributes of the ptx dialect ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_DIALECT_PTX_PTXATTRS_H
#define PTXJIT_DIALECT_PTX_PTXATTRS_H

#include "ptxjit/Dialect/PTX/PTXDialect.h"

#define GET_ATTRDEF_CLASSES
#include "ptxjit/Dialect/PTX/PTXAttrs.h.inc"

namespace ptxjit::ptx {

// The names of those that are plain units or numbers. PTXBase.td says what they
// mean. One of a class above has the name of its class.
inline constexpr llvm::StringLiteral kKernelAttr = "ptx.kernel";
inline constexpr llvm::StringLiteral kNoUnrollAttr = "ptx.nounroll";
inline constexpr llvm::StringLiteral kRemarksAttr = "ptx.remarks";
inline constexpr llvm::StringLiteral kStatisticsAttr = "ptx.statistics";
inline constexpr llvm::StringLiteral kLocalBytesAttr = "ptx.local_bytes";
inline constexpr llvm::StringLiteral kFrameBytesAttr = "ptx.frame_bytes";
inline constexpr llvm::StringLiteral kZeroesSubnormalsAttr =
    "ptx.zeroes_subnormals";
inline constexpr llvm::StringLiteral kAlignmentAttr = "ptx.alignment";
inline constexpr llvm::StringLiteral kIncoherentAttr = "ptx.incoherent";
inline constexpr llvm::StringLiteral kDeferredAttr = "ptx.deferred";
inline constexpr llvm::StringLiteral kNoWrapAttr = "ptx.no_wrap";
inline constexpr llvm::StringLiteral kUniformAttr = "ptx.uniform";

/// Null if `op` has none.
template <typename AttrT>
AttrT getFact(mlir::Operation *op) {
  return llvm::dyn_cast_if_present<AttrT>(op->getDiscardableAttr(AttrT::name));
}

template <typename AttrT>
void setFact(mlir::Operation *op, const auto &...parameters) {
  op->setDiscardableAttr(AttrT::name,
                         AttrT::get(op->getContext(), parameters...));
}

} // namespace ptxjit::ptx

#endif // PTXJIT_DIALECT_PTX_PTXATTRS_H
