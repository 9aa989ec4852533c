//===- Surface.cpp - Surface instructions ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Texture.h"

using namespace mlir;
using namespace ptxjit;

/// Builds an op on the instruction's place. `rest` are its other arguments.
template <typename OpT>
static OpT createAccess(Emitter &e, TypeRange results, const auto &...rest) {
  auto [geometry, surface, layer, coordinates] =
      TexturePlace(e, e.getI32Type());
  return OpT::create(e, results, geometry,
                     e.findEnumerator<ptx::SurfaceEdge>().value(), surface,
                     layer, coordinates, rest...);
}

static void emitLoad(Emitter &e) {
  SmallVector<Type> types(e.opcode().vectorLength, e.getType(e.type()));
  e.writeVector(
      'd', createAccess<ptx::SurfaceLoadOp>(e, types, e.has("cv")).getValues());
}

static void emitStore(Emitter &e) {
  createAccess<ptx::SurfaceStoreOp>(e, {}, e.readVector('v'), e.has("p"));
}

static void emitReduction(Emitter &e) {
  createAccess<ptx::SurfaceReduceOp>(
      e, {}, e.findEnumerator<ptx::SurfaceReduction>().value(), e.read('v'),
      e.has("p"));
}

static std::string checkAccess(const ast::Instruction &instruction,
                               const ast::Module &module) {
  if (instruction.opcode->has("v4") && instruction.opcode->has("b64"))
    return "a surface access has at most 128 bits";
  return checkCoordinates(instruction, module);
}

static constexpr Row access(llvm::StringLiteral syntax,
                            void (*emit)(Emitter &)) {
  return {syntax, emit, Guarding::Branch, checkAccess};
}

static constexpr Row kRows[] = {
    access("suld.b.$geom{.ca|cg|cs|cv}{.v2|v4}.b8|$bits.$edge d+*v, "
           "[a:surfref, c:s32*] @1.5",
           emitLoad),
    access("sust.b.$geom{.wb|cg|cs|wt}{.v2|v4}.b8|$bits.$edge [a:surfref, "
           "c:s32*], v+*v @1.5",
           emitStore),
    access("sust.p.$geom{.wb|cg|cs|wt}{.v2|v4}.b32.$edge [a:surfref, c:s32*], "
           "v+*v @sm_20 @2.0",
           emitStore),
    {"sust.p.b8|b16... @sm_20 @2.0"},
    access("sured.b.add|min|max.$geom.u32|s32|u64|s64.$edge [a:surfref, "
           "c:s32*], v+ @sm_20 @2.0",
           emitReduction),
    access("sured.b.and|or.$geom.b32.$edge [a:surfref, c:s32*], v+ @sm_20 @2.0",
           emitReduction),
    access("sured.p.add|min|max|and|or.$geom.b32|b64.$edge [a:surfref, "
           "c:s32*], v+ @sm_20 @2.0",
           emitReduction),
};

static constexpr ModifierSet kSets[] = {
    {"geom", "1d|2d|3d|a1d|a2d"},
    {"edge", "trap|clamp|zero"},
};

static constexpr Rule kRules[] = {
    {"suld|sust|sured @sm_20 @3.1", "", usesHandle},
    {".clamp|zero|ca|cg|cs|cv|wb|wt @2.0"},
    {".ca|cg|cs|cv|wb|wt @sm_20"},
    {".3d|a1d|a2d @sm_20 @3.0"},
    {"sust.p.a1d|a2d @sm_30 @4.1"},
    {"sured.min|max.u64|s64|b64 @sm_50 @8.1"},
    {"sured.a1d|a2d", "a reduction takes no layers"},
    {"sured.~min|max.s64|b64", "that type is for '.min' and '.max'"},
};

constexpr Family ptxjit::kSurfaceFamily = {"Surfaces", kRows, kSets, kRules};
