//===- Surfaces.cpp - Loads, stores and reductions on surfaces ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Surfaces.h"
#include "ptxjit/Dialect/PTX/Accesses.h"

using namespace mlir;

namespace ptxjit::texture {

using ptx::SurfaceEdge;
using Fields = Descriptor::Fields;

namespace {

/// What the ops on a surface have in common.
struct Request {
  Request(IntBuilder &b, auto op, bool isFormatted)
      : surface(b, op.getSurface()), edge(op.getEdge()), layer(op.getLayer()),
        coordinates(op.getCoordinates()), isFormatted(isFormatted) {}

  Descriptor surface;
  SurfaceEdge edge;
  Value layer;
  ValueRange coordinates;
  /// Whether x counts accesses, and not bytes.
  bool isFormatted;
};

/// The place that a request names.
struct Place {
  Value address;
  /// Whether there is anything to access.
  Value exists;
};

} // namespace

/// Applies the rule for edges to an access of `1 << sizeShift` bytes.
static Place locate(IntBuilder &b, const Request &request, Value sizeShift) {
  const Descriptor &surface = request.surface;
  Value zero = b.i32(0);
  std::array<Value, 3> at = {
      zero, zero, request.layer ? b.bitAnd(request.layer, 0xffff) : zero};
  llvm::copy(request.coordinates, at.begin());

  Value step = request.isFormatted ? b.i32(1) : b.shl(1, sizeShift);
  if (IntBuilder::asConstant(step) != 1)
    ptx::TrapOp::create(b, ptx::Fault::Misaligned,
                        b.ne(b.bitAnd(at[0], b.sub(step, 1)), 0));
  Level level = surface.getLevel(zero);
  Value rowBytes =
      b.shl(level.extents[0], surface.getShift(&Fields::texelShift));
  Value accesses =
      b.select(surface.test(&Fields::channels), b.shr(rowBytes, sizeShift), 0);
  std::array<Value, 3> limits = {b.mul(accesses, step), level.extents[1],
                                 level.extents[2]};

  Value exists = b.ne(accesses, 0);
  for (auto [axis, coordinate, limit] : llvm::enumerate(at, limits)) {
    if (request.edge == SurfaceEdge::Clamp)
      coordinate = b.clamp(coordinate, 0, b.sub(limit, axis ? b.i32(1) : step));
    else
      exists = b.bitAnd(exists, b.less(coordinate, limit, /*isSigned=*/false));
  }
  if (request.edge == SurfaceEdge::Trap)
    ptx::TrapOp::create(b, ptx::Fault::OutsideSurface, b.bitNot(exists));
  Value offset = request.isFormatted ? b.shl(at[0], sizeShift) : at[0];
  Value row = b.add(level.data, b.resize(level.getRow(b, at[1], at[2]), 64));
  return {b.add(row, b.resize(offset, 64)), exists};
}

/// For an access as large as `values`.
static Place locateFor(IntBuilder &b, const Request &request,
                       ValueRange values) {
  size_t bytes = values.size() * ptx::getStoredBytes(values.front().getType());
  return locate(b, request, b.i32(llvm::Log2_64(bytes)));
}

Values buildAccess(IntBuilder &b, ptx::SurfaceLoadOp op) {
  Place place = locateFor(b, {b, op, /*isFormatted=*/false}, op.getValues());
  auto load = ptx::LoadOp::create(b, op.getResultTypes(), ptx::Space::Global,
                                  op.getIsVolatile() ? ptx::Ordering::Relaxed
                                                     : ptx::Ordering::Weak,
                                  place.address, place.exists);
  ptx::setAlignment(load, 1);
  return llvm::map_to_vector(load.getValues(), [&](Value value) {
    return b.select(place.exists, value, 0);
  });
}

static void store(IntBuilder &b, Place place, ValueRange values) {
  auto op = ptx::StoreOp::create(b, ptx::Space::Global, ptx::Ordering::Weak,
                                 place.address, values, place.exists);
  ptx::setAlignment(op, 1);
}

/// An integer saturates, and a float is rounded towards zero.
static Value narrow(IntBuilder &b, const Descriptor &surface, Value value,
                    unsigned width) {
  if (width == 32)
    return value;
  Value result = b.resize(
      b.select(surface.hasKind(abi::ChannelKind::Signed),
               b.saturate(value, width, /*isSigned=*/true),
               b.min(value, llvm::maxUIntN(width), /*isSigned=*/false)),
      width);
  if (width == 8)
    return result;
  Value half = ptx::NarrowOp::create(b, b.getI16Type(), ptx::NarrowFormat::F16,
                                     ptx::Rounding::Zero,
                                     b.bitcast(value, b.getF32Type()));
  return b.select(surface.hasKind(abi::ChannelKind::Float), half, result);
}

static void storeTexel(IntBuilder &b, const Request &request,
                       ValueRange values) {
  const Descriptor &surface = request.surface;
  Place texel = locate(b, request, surface.getShift(&Fields::texelShift));
  for (unsigned shift : {0, 1, 2}) {
    auto storeChannels = [&] {
      for (auto [channel, value] : llvm::enumerate(values)) {
        Value present =
            b.less(channel, surface.get(&Fields::channels), /*isSigned=*/false);
        store(b,
              {b.add(texel.address, channel << shift),
               b.bitAnd(texel.exists, present)},
              narrow(b, surface, value, 8 << shift));
      }
      return Values();
    };
    b.branch(b.eq(surface.get(&Fields::channelShift), shift), storeChannels,
             [] { return Values(); });
  }
}

Values buildAccess(IntBuilder &b, ptx::SurfaceStoreOp op) {
  Request request(b, op, op.getFormatted());
  if (request.isFormatted)
    storeTexel(b, request, op.getValues());
  else
    store(b, locateFor(b, request, op.getValues()), op.getValues());
  return {};
}

Values buildAccess(IntBuilder &b, ptx::SurfaceReduceOp op) {
  using ptx::AtomicKind;
  Request request(b, op, op.getFormatted());
  Place place = locateFor(b, request, op.getValue());
  auto reduce = [&](AtomicKind kind, Value guard) {
    ptx::AtomicOp::create(b, ptx::Space::Global, ptx::Ordering::Relaxed,
                          place.address, kind, op.getValue(), guard);
  };
  AtomicKind given = *ptx::symbolizeAtomicKind(stringifyEnum(op.getKind()));
  bool isMin = given == AtomicKind::MinU;
  if (request.isFormatted && (isMin || given == AtomicKind::MaxU)) {
    Value isSigned = request.surface.hasKind(abi::ChannelKind::Signed);
    reduce(isMin ? AtomicKind::MinS : AtomicKind::MaxS,
           b.bitAnd(place.exists, isSigned));
    place.exists = b.bitAnd(place.exists, b.bitNot(isSigned));
  }
  reduce(given, place.exists);
  return {};
}

} // namespace ptxjit::texture
