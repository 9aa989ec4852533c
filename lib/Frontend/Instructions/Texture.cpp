//===- Texture.cpp - Texture instructions ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Frontend/Import/Floats.h"
#include "Frontend/Textures/Sampler.h"

#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace ptxjit;
using namespace ptxjit::texture;
using Fields = Descriptor::Fields;

/// A depth to compare with is not read: CUDA has no depth textures, and a GPU
/// ignores it for any other.
static Lookup readLookup(Emitter &e, unsigned offsetBits) {
  Value handle = e.read('a');
  Lookup lookup = {Geometry(e.opcode()), handle,
                   e.hasOperand('b') ? e.read('b') : handle};
  SmallVector<Value> given = e.readVector('c');
  if (lookup.geometry.isLayered)
    lookup.layer = given.front();
  for (Value coordinate :
       ArrayRef(given).slice(lookup.geometry.isLayered, lookup.geometry.axes))
    lookup.coordinates.push_back(e.bitcast(coordinate, e.getType(e.type(1))));
  if (e.hasOperand('e')) {
    for (Value offset : e.readVector('e'))
      lookup.offsets.push_back(
          e.extractField(offset, 0, offsetBits, /*isSigned=*/true));
    lookup.offsets.truncate(lookup.geometry.axes);
  }
  return lookup;
}

/// All of a texture is always resident.
static void writeResults(Emitter &e, ValueRange results) {
  e.writeVector('d', results);
  e.write('p', e.i1(true));
}

static Values readChannels(Emitter &e, ArrayRef<unsigned> channels) {
  Lookup lookup = readLookup(e, /*offsetBits=*/4);
  Value level = e.hasOperand('l') ? e.read('l') : nullptr;
  Sampler sampler(e, lookup);
  if (!e.type(1).isFloat())
    return sampler.fetch(channels, level);
  if (e.has("grad")) {
    SmallVector<Value> dx = e.readVector('x');
    dx.truncate(lookup.geometry.axes);
    level = sampler.getDetail(dx, e.readVector('y'));
  }
  return sampler.sample(channels, level);
}

/// Programs mostly use one channel of the four, and the code for each is long.
static void emitTex(Emitter &e) {
  DataType type = e.type();
  SmallVector<unsigned, 4> channels;
  for (unsigned channel = 0; channel < abi::kMaxTextureChannels; ++channel)
    if (e.isEverRead(e.operand('d').elements[channel / type.elements()]))
      channels.push_back(channel);
  Values results(abi::kMaxTextureChannels, e.i32(0));
  for (auto [channel, value] : llvm::zip(channels, readChannels(e, channels)))
    results[channel] = value;
  if (type.element() == DataType::F16)
    for (Value &result : results)
      result = encodeFloat(e, DataType::F16, e.bitcast(result, e.getF32Type()));
  if (type == DataType::F16x2)
    results = {e.pack({results[0], results[1]}),
               e.pack({results[2], results[3]})};
  writeResults(e, results);
}

static void emitTld4(Emitter &e) {
  Sampler sampler(e, readLookup(e, /*offsetBits=*/6));
  writeResults(e, sampler.gather(StringRef("rgba").find(e.modifier("comp"))));
}

static void emitExtentQuery(Emitter &e) {
  Descriptor texture(e, e.read('a'));
  Value index = e.hasOperand('l') ? e.read('l') : e.i32(0);
  index = e.min(index, e.sub(texture.get(&Fields::levelCount), 1),
                /*isSigned=*/false);
  Level level = texture.getLevel(index);
  e.write('d', e.has("width") ? level.extents[0]
                              : level.reportedExtents[e.has("depth")]);
}

static void emitFieldQuery(Emitter &e) {
  auto field = llvm::StringSwitch<uint32_t Fields::*>(e.modifier("field"))
                   .Case("array_size", &Fields::layers)
                   .Case("num_mipmap_levels", &Fields::levelCount)
                   .Case("normalized_coords", &Fields::normalizedCoordinates)
                   .Case("filter_mode", &Fields::filtersTexels)
                   .Default(&Fields::forcesUnnormalized);
  e.write('d', Descriptor(e, e.read('a')).get(field));
}

static void emitAddressModeQuery(Emitter &e) {
  // PTX's number for each `abi::AddressMode`, a digit each from the right.
  constexpr int kNumbers = 0x4130;
  Value mode = Descriptor(e, e.read('a'))
                   .get(&Fields::addressModes, e.modifier("mode").back() - '0');
  e.write('d', e.bitAnd(e.shrClamped(e.i32(kNumbers), e.mul(mode, 4)), 0xf));
}

template <int Answer>
static void emitFixedQuery(Emitter &e) {
  e.write('d', e.i32(Answer));
}

static void emitIstypep(Emitter &e) {
  abi::TextureKind wanted = *ast::getReferenceKind(e.modifier("kind"));
  Value handle = e.read('a');
  Value given = e.ne(handle, 0);
  Value kind = loadGlobal(e, 32, e.add(handle, offsetof(Fields, kind)), given);
  e.write('p', e.bitAnd(given, e.eq(kind, static_cast<uint32_t>(wanted))));
}

static std::string checkLookup(const ast::Instruction &instruction,
                               const ast::Module &module) {
  const ast::Opcode &opcode = *instruction.opcode;
  Geometry geometry(opcode);
  if (opcode.has("v2") != (opcode.type() == DataType::F16x2))
    return "'.f16x2' goes with '.v2', and all other types with '.v4'";
  if (geometry.isCube && !opcode.type(1).isFloat())
    return "a cube map needs '.f32' coordinates";
  if (opcode.mnemonic == "tld4" && !geometry.isCube && geometry.axes != 2)
    return "'tld4' needs a texture of two dimensions, or a cube map";
  return checkCoordinates(instruction, module);
}

static constexpr Row lookup(llvm::StringLiteral syntax,
                            void (*emit)(Emitter &) = emitTex) {
  return {syntax, emit, Guarding::Branch, checkLookup};
}

static constexpr Row query(llvm::StringLiteral syntax,
                           void (*emit)(Emitter &)) {
  return {syntax, emit, Guarding::Branch};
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
           "b:samplerref}, c:b32*]{, f:f32} @sm_20 @2.2",
           emitTld4),
    lookup("tld4.$comp.$geom.v4.$word|f32.f32 d*v{|p}, [a:texref{, "
           "b:samplerref}, c:b32*], e:s32*{, f:f32} @sm_20 @2.2",
           emitTld4),
    query("txq.$extent.b32 d, [a:texref]", emitExtentQuery),
    query("txq.level.$extent.b32 d, [a:texref], l:s32 @sm_30 @4.3",
          emitExtentQuery),
    query("txq.$field.b32 d, [a:ref]", emitFieldQuery),
    query("txq.$mode.b32 d, [a:ref]", emitAddressModeQuery),
    query("txq.num_samples.b32 d, [a:texref] @sm_30 @4.1", emitFixedQuery<1>),
    query("suq.$extent.b32 d, [a:surfref]", emitExtentQuery),
    query("suq.array_size.b32 d, [a:surfref] @4.1", emitFieldQuery),
    query("suq.memory_layout.b32 d, [a:surfref] @4.2", emitFixedQuery<1>),
    {"txq|suq.channel_data_type|channel_order..."},
    query("istypep.$kind p, a:u64& @sm_30 @4.0", emitIstypep),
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
