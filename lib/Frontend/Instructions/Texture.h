//===- Texture.h - What texture and surface instructions share ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_FRONTEND_INSTRUCTIONS_TEXTURE_H
#define PTXJIT_LIB_FRONTEND_INSTRUCTIONS_TEXTURE_H

#include "Frontend/Import/Emitter.h"

#include "ptxjit/Dialect/PTX/PTXTextureOps.h"

namespace ptxjit {

/// The operands of an instruction whose handle is called `a`, and whose
/// coordinates are called `c`.
struct TexturePlace {
  TexturePlace(Emitter &e, mlir::Type coordinateType);

  ptx::Geometry geometry;
  mlir::Value handle;
  /// Null unless the geometry has layers.
  mlir::Value layer;
  /// One for each axis.
  Emitter::Values coordinates;
};

/// The check of such an instruction's row.
std::string checkCoordinates(const ast::Instruction &instruction,
                             const ast::Module &module);
/// Whether a register holds the texture or surface.
bool usesHandle(const ast::Instruction &instruction, const ast::Module &module);

} // namespace ptxjit

#endif // PTXJIT_LIB_FRONTEND_INSTRUCTIONS_TEXTURE_H
