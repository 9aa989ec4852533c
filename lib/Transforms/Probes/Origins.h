//===- Origins.h - The object that an address points into -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_TRANSFORMS_PROBES_ORIGINS_H
#define PTXJIT_LIB_TRANSFORMS_PROBES_ORIGINS_H

#include "ptxjit/Dialect/PTX/Utils/Probes.h"

namespace ptxjit {

/// Guesses the op whose result `address` is an offset from: a variable, a
/// window, a generic pointer to shared memory, or a parameter. May be null.
mlir::Operation *findOrigin(mlir::Value address);

/// Reads the kernel's table of `abi::KnownRange`s.
struct RangeTable {
  /// The entry that `origin` points into; without one, that of the globals.
  unsigned getIndex(mlir::Operation *origin) const;
  mlir::Value readStart(ptx::IntBuilder &b, unsigned index) const {
    return read(b, index, offsetof(abi::KnownRange, start));
  }
  mlir::Value readBytes(ptx::IntBuilder &b, unsigned index) const {
    return read(b, index, offsetof(abi::KnownRange, bytes));
  }
  mlir::Value read(ptx::IntBuilder &b, unsigned index, size_t field) const;

  unsigned paramBytes;
};

} // namespace ptxjit

#endif // PTXJIT_LIB_TRANSFORMS_PROBES_ORIGINS_H
