//===- PTXTextureOps.h - Textures and surfaces ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_DIALECT_PTX_PTXTEXTUREOPS_H
#define PTXJIT_DIALECT_PTX_PTXTEXTUREOPS_H

#include "ptxjit/Dialect/PTX/PTXDialect.h"

#include "ptxjit/Dialect/PTX/PTXTextureEnums.h.inc"
#include "ptxjit/Dialect/PTX/PTXTextureInterfaces.h.inc"

#define GET_OP_CLASSES
#include "ptxjit/Dialect/PTX/PTXTextureOps.h.inc"

namespace ptxjit::ptx {

/// How many coordinates name a point, not counting a layer.
unsigned getAxes(Geometry geometry);

inline bool isLayered(Geometry geometry) {
  return geometry == Geometry::LayeredOneD ||
         geometry == Geometry::LayeredTwoD || geometry == Geometry::LayeredCube;
}

inline bool isCube(Geometry geometry) {
  return geometry == Geometry::Cube || geometry == Geometry::LayeredCube;
}

} // namespace ptxjit::ptx

#endif // PTXJIT_DIALECT_PTX_PTXTEXTUREOPS_H
