//===- Texture.cpp - Texture instructions ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Texture.h"

using namespace mlir;
using namespace ptxjit;

static ptx::Geometry getGeometry(const ast::Opcode &opcode) {
  return *ptx::symbolizeGeometry(opcode.get("geom"));
}

TexturePlace::TexturePlace(Emitter &e, Type coordinateType)
    : geometry(getGeometry(e.opcode())), handle(e.read('a')) {
  Emitter::Values given = e.readVector('c');
  if (isLayered(geometry))
    layer = given.front();
  for (Value coordinate :
       ArrayRef(given).slice(isLayered(geometry), getAxes(geometry)))
    coordinates.push_back(e.bitcast(coordinate, coordinateType));
}

/// One value for each axis, without those that pad the vector, or none.
static Emitter::Values readForAxes(Emitter &e, char name) {
  if (!e.hasOperand(name))
    return {};
  Emitter::Values values = e.readVector(name);
  values.truncate(getAxes(getGeometry(e.opcode())));
  return values;
}

/// A depth to compare with is not read: CUDA has no depth textures, and a GPU
/// ignores it for any other.
static Operation *createLookup(Emitter &e) {
  auto [geometry, texture, layer, coordinates] =
      TexturePlace(e, e.getType(e.type(1)));
  Value sampler = e.readOptional('b'), level = e.readOptional('l');
  Emitter::Values offsets = readForAxes(e, 'e'), dx = readForAxes(e, 'x'),
                  dy = readForAxes(e, 'y');
  if (e.mnemonic() == "tld4")
    return ptx::TextureGatherOp::create(
        e, geometry, texture, layer, coordinates, offsets, sampler,
        *ptx::symbolizeTextureChannel(e.modifier("comp")));
  if (e.type(1).isFloat())
    return ptx::TextureSampleOp::create(e, geometry, texture, layer,
                                        coordinates, offsets, sampler, level,
                                        dx, dy);
  return ptx::TextureFetchOp::create(e, geometry, texture, layer, coordinates,
                                     offsets, level);
}

static void emitLookup(Emitter &e) {
  Emitter::Values results(createLookup(e)->getResults());
  if (e.type().element() == DataType::F16)
    for (Value &result : results)
      result = encodeFloat(e, DataType::F16, e.bitcast(result, e.getF32Type()));
  if (e.type() == DataType::F16x2)
    results = {e.pack({results[0], results[1]}),
               e.pack({results[2], results[3]})};
  e.writeVector('d', results);
  // All of a texture is always resident.
  e.write('p', e.i1(true));
}

static void emitQuery(Emitter &e) {
  Value handle = e.read('a');
  e.write('d', ptx::TextureQueryOp::create(
                   e, e.findEnumerator<ptx::TextureProperty>().value(), handle,
                   e.readOptional('l')));
}

/// A texel has one sample, and all surfaces have linear memory.
static void emitOne(Emitter &e) { e.write('d', e.i32(1)); }

static void emitIstypep(Emitter &e) {
  e.write('p',
          ptx::IsHandleOp::create(
              e, e.findEnumerator<ptx::HandleKind>().value(), e.read('a')));
}

bool ptxjit::usesHandle(const ast::Instruction &instruction,
                        const ast::Module & /*module*/) {
  return instruction.find('a')->is(ast::Operand::Kind::Register);
}

std::string ptxjit::checkCoordinates(const ast::Instruction &instruction,
                                     const ast::Module & /*module*/) {
  ptx::Geometry geometry = getGeometry(*instruction.opcode);
  if (isCube(geometry) && instruction.find('e'))
    return "a cube map takes no offsets";
  unsigned axes = getAxes(geometry);
  const std::tuple<char, const char *, unsigned> vectors[] = {
      {'c', "coordinates", axes + isLayered(geometry)},
      {'e', "offsets", axes},
      {'x', "gradients", axes},
      {'y', "gradients", axes}};
  for (auto [name, what, needed] : vectors) {
    const ast::Operand *operand = instruction.find(name);
    size_t given =
        operand ? std::max<size_t>(operand->elements.size(), 1) : needed;
    if (given < needed || given > 4)
      return ("the number of " + Twine(what) + " is " + Twine(given) +
              ", but '." + instruction.opcode->get("geom") + "' needs " +
              Twine(needed))
          .str();
  }
  return {};
}

static std::string checkLookup(const ast::Instruction &instruction,
                               const ast::Module &module) {
  const ast::Opcode &opcode = *instruction.opcode;
  ptx::Geometry geometry = getGeometry(opcode);
  if (opcode.has("v2") != (opcode.type() == DataType::F16x2))
    return "'.f16x2' goes with '.v2', and all other types with '.v4'";
  if (isCube(geometry) && !opcode.type(1).isFloat())
    return "a cube map needs '.f32' coordinates";
  if (opcode.mnemonic == "tld4" && !isCube(geometry) && getAxes(geometry) != 2)
    return "'tld4' needs a texture of two dimensions, or a cube map";
  return checkCoordinates(instruction, module);
}

static constexpr Row lookup(llvm::StringLiteral syntax) {
  return {syntax, emitLookup, Guarding::Branch, checkLookup};
}

static constexpr Row query(llvm::StringLiteral syntax) {
  return {syntax, emitQuery, Guarding::Branch};
}

static constexpr Row kRows[] = {
    {"tex.2dms|a2dms... @sm_30 @3.2"},
    {"tex.grad.cube|acube... @sm_20 @4.3"},
    lookup("tex{.base}.$geom.v2|v4.$result.s32|f32 d*v{|p}, [a:texref{, "
           "b:samplerref}, c:b32*]{, f:f32}"),
    lookup("tex{.base}.$geom.v2|v4.$result.s32|f32 d*v{|p}, [a:texref{, "
           "b:samplerref}, c:b32*], e:s32*{, f:f32}"),
    lookup("tex.level.$geom.v2|v4.$result.s32|f32 d*v{|p}, [a:texref{, "
           "b:samplerref}, c:b32*], l:T1{, f:f32} @sm_20 @3.1"),
    lookup("tex.level.$geom.v2|v4.$result.s32|f32 d*v{|p}, [a:texref{, "
           "b:samplerref}, c:b32*], l:T1, e:s32*{, f:f32} @sm_20 @3.1"),
    lookup("tex.grad.$geom.v2|v4.$result.f32 d*v{|p}, [a:texref{, "
           "b:samplerref}, c:b32*], x:f32*, y:f32*{, f:f32} @sm_20 @3.1"),
    lookup(
        "tex.grad.$geom.v2|v4.$result.f32 d*v{|p}, [a:texref{, b:samplerref}, "
        "c:b32*], x:f32*, y:f32*, e:s32*{, f:f32} @sm_20 @3.1"),
    {"tex.grad.$geom.v2|v4.$result.s32 d*v{|p}, [a:texref{, b:samplerref}, "
     "c:b32*], x:f32*, y:f32*{, e:s32*} @sm_20 @3.1"},
    lookup("tld4.$comp.$geom.v4.$word|f32.f32 d*v{|p}, [a:texref{, "
           "b:samplerref}, c:b32*]{, f:f32} @sm_20 @2.2"),
    lookup("tld4.$comp.$geom.v4.$word|f32.f32 d*v{|p}, [a:texref{, "
           "b:samplerref}, c:b32*], e:s32*{, f:f32} @sm_20 @2.2"),
    query("txq.$extent.b32 d, [a:texref]"),
    query("txq.level.$extent.b32 d, [a:texref], l:s32 @sm_30 @4.3"),
    query("txq.$field.b32 d, [a:ref]"),
    query("txq.$mode.b32 d, [a:ref]"),
    {"txq.num_samples.b32 d, [a:texref] @sm_30 @4.1", emitOne,
     Guarding::Branch},
    query("suq.$extent.b32 d, [a:surfref]"),
    query("suq.array_size.b32 d, [a:surfref] @4.1"),
    {"suq.memory_layout.b32 d, [a:surfref] @4.2", emitOne, Guarding::Branch},
    {"txq|suq.channel_data_type|channel_order..."},
    {"istypep.$kind p, a:u64& @sm_30 @4.0", emitIstypep, Guarding::Branch},
};

static constexpr ModifierSet kSets[] = {
    {"geom", "1d|2d|3d|a1d|a2d|cube|acube"},
    {"result", "$word|f32|f16|f16x2"},
    {"comp", "r|g|b|a"},
    {"extent", "width|height|depth"},
    {"field", "array_size|num_mipmap_levels|normalized_coords|filter_mode|"
              "force_unnormalized_coords"},
    {"mode", "addr_mode_0|addr_mode_1|addr_mode_2"},
    {"kind", "texref|samplerref|surfref"},
};

static constexpr Rule kRules[] = {
    {"tex|tld4|txq|suq @sm_20 @3.1", "", usesHandle},
    {"tex.a1d|a2d @sm_20 @2.3"},
    {"tex.cube|acube @sm_20 @3.0"},
    {"tex.base @sm_20 @3.1"},
    {"tex.f16|f16x2 @sm_53 @4.2"},
    {"tld4.~2d @sm_30 @4.3"},
    {"tex|tld4 e @sm_30 @4.3"},
    {"tex|tld4 f @sm_30 @4.3"},
    {"tex|tld4 p @sm_60 @7.1"},
    {"txq.array_size|num_mipmap_levels @4.1"},
    {"txq.num_mipmap_levels @sm_20"},
    {"txq.force_unnormalized_coords @2.2"},
    {"tex.3d f", "a 3D texture has no depth to compare with"},
};

constexpr Family ptxjit::kTextureFamily = {"Textures, and queries", kRows,
                                           kSets, kRules};
