//===- Surfaces.h - Loads, stores and reductions on surfaces --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CONVERSION_TEXTURE_SURFACES_H
#define PTXJIT_LIB_CONVERSION_TEXTURE_SURFACES_H

#include "Descriptor.h"
#include "ptxjit/Dialect/PTX/PTXTextureOps.h"

namespace ptxjit::texture {

/// Each builds the code of `op`, and returns what replaces its results.
Values buildAccess(IntBuilder &b, ptx::SurfaceLoadOp op);
Values buildAccess(IntBuilder &b, ptx::SurfaceStoreOp op);
Values buildAccess(IntBuilder &b, ptx::SurfaceReduceOp op);

} // namespace ptxjit::texture

#endif // PTXJIT_LIB_CONVERSION_TEXTURE_SURFACES_H
