//===- Surface.cpp - Surface instructions ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Frontend/Import/Floats.h"
#include "Frontend/Textures/Descriptor.h"
#include "ptxjit/Dialect/PTX/Accesses.h"

using namespace mlir;
using namespace ptxjit;
using namespace ptxjit::texture;
using Fields = Descriptor::Fields;

namespace {
/// The place that an instruction's coordinates name.
struct Place {
  Value address;
  /// Whether there is anything to access.
  Value exists;
};
} // namespace

/// Applies `.trap`, `.clamp` or `.zero` to an access of `1 << sizeShift` bytes.
static Place locate(Emitter &e, const Descriptor &surface, Value sizeShift) {
  Geometry geometry(e.opcode());
  SmallVector<Value> given = e.readVector('c');
  Value zero = e.i32(0);
  // A GPU takes 16 bits of a layer's index.
  std::array<Value, 3> at = {
      zero, zero, geometry.isLayered ? e.bitAnd(given[0], 0xffff) : zero};
  llvm::copy(ArrayRef(given).slice(geometry.isLayered, geometry.axes),
             at.begin());

  // `.p` counts samples, and `.b` bytes.
  Value step = e.has("p") ? e.i32(1) : e.shl(1, sizeShift);
  if (e.asConstant(step) != 1)
    ptx::TrapOp::create(e, ptx::Fault::Misaligned,
                        e.ne(e.bitAnd(at[0], e.sub(step, 1)), 0));
  Level level = surface.getLevel(zero);
  Value rowBytes =
      e.shl(level.extents[0], surface.getShift(&Fields::texelShift));
  Value accesses =
      e.select(surface.test(&Fields::channels), e.shr(rowBytes, sizeShift), 0);
  std::array<Value, 3> limits = {e.mul(accesses, step), level.extents[1],
                                 level.extents[2]};

  Value exists = e.ne(accesses, 0);
  for (auto [axis, coordinate, limit] : llvm::enumerate(at, limits)) {
    if (e.has("clamp"))
      coordinate = e.clamp(coordinate, 0, e.sub(limit, axis ? e.i32(1) : step));
    else
      exists = e.bitAnd(exists, e.less(coordinate, limit, /*isSigned=*/false));
  }
  if (e.has("trap"))
    ptx::TrapOp::create(e, ptx::Fault::OutsideSurface, e.bitNot(exists));
  Value offset = e.has("p") ? e.shl(at[0], sizeShift) : at[0];
  return {e.add(level.getRow(e, at[1], at[2]), e.resize(offset, 64)), exists};
}

/// For an access as large as the instruction's type.
static Place locate(Emitter &e, const Descriptor &surface) {
  return locate(
      e, surface,
      e.i32(llvm::Log2_32(e.type().bytes() * e.opcode().vectorLength)));
}

static void emitLoad(Emitter &e) {
  auto [address, exists] = locate(e, Descriptor(e, e.read('a')));
  SmallVector<Type> types(e.opcode().vectorLength, e.getType(e.type()));
  auto load = ptx::LoadOp::create(e, types, ptx::Space::Global,
                                  e.has("cv") ? ptx::Ordering::Relaxed
                                              : ptx::Ordering::Weak,
                                  address, exists);
  ptx::setAlignment(load, 1);
  e.writeVector('d', llvm::map_to_vector(load.getValues(), [&](Value value) {
                  return e.select(exists, value, 0);
                }));
}

static void store(Emitter &e, Place place, ValueRange values) {
  auto op = ptx::StoreOp::create(e, ptx::Space::Global, ptx::Ordering::Weak,
                                 place.address, values, place.exists);
  ptx::setAlignment(op, 1);
}

static void emitStore(Emitter &e) {
  store(e, locate(e, Descriptor(e, e.read('a'))), e.readVector('v'));
}

/// An integer saturates, and a float is rounded towards zero.
static Value narrow(Emitter &e, const Descriptor &surface, Value value,
                    unsigned width) {
  if (width == 32)
    return value;
  Value result = e.resize(
      e.select(surface.hasKind(abi::ChannelKind::Signed),
               e.saturate(value, width, /*isSigned=*/true),
               e.min(value, llvm::maxUIntN(width), /*isSigned=*/false)),
      width);
  if (width == 8)
    return result;
  Value half = encodeFloat(e, DataType::F16, e.bitcast(value, e.getF32Type()),
                           {ptx::Rounding::Zero});
  return e.select(surface.hasKind(abi::ChannelKind::Float), half, result);
}

static void emitFormattedStore(Emitter &e) {
  Descriptor surface(e, e.read('a'));
  Place texel = locate(e, surface, surface.getShift(&Fields::texelShift));
  SmallVector<Value> values = e.readVector('v');
  for (unsigned shift : {0, 1, 2}) {
    auto storeChannels = [&] {
      for (auto [channel, value] : llvm::enumerate(values)) {
        Value present =
            e.less(channel, surface.get(&Fields::channels), /*isSigned=*/false);
        store(e,
              {e.add(texel.address, channel << shift),
               e.bitAnd(texel.exists, present)},
              narrow(e, surface, value, 8 << shift));
      }
      return Values();
    };
    branch(e, e.eq(surface.get(&Fields::channelShift), shift), storeChannels,
           [] { return Values(); });
  }
}

static void emitReduction(Emitter &e) {
  Descriptor surface(e, e.read('a'));
  Place place = locate(e, surface);
  Value value = e.read('v');
  auto reduce = [&](ptx::AtomicKind kind, Value guard) {
    ptx::AtomicOp::create(e, ptx::Space::Global, ptx::Ordering::Relaxed,
                          place.address, kind, value, guard);
  };
  // With `.p`, it is the surface's format that has a sign or not.
  if (e.has("p") && (e.has("min") || e.has("max"))) {
    Value isSigned = surface.hasKind(abi::ChannelKind::Signed);
    reduce(e.has("min") ? ptx::AtomicKind::MinS : ptx::AtomicKind::MaxS,
           e.bitAnd(place.exists, isSigned));
    place.exists = e.bitAnd(place.exists, e.bitNot(isSigned));
  }
  reduce(e.findEnumerator<ptx::AtomicKind>().value(), place.exists);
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
           emitFormattedStore),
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
