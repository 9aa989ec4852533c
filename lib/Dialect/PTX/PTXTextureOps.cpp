//===- PTXTextureOps.cpp - Textures and surfaces --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Dialect/PTX/PTXTextureOps.h"

using namespace mlir;
using namespace ptxjit;
using namespace ptxjit::ptx;

#include "ptxjit/Dialect/PTX/PTXTextureEnums.cpp.inc"
#include "ptxjit/Dialect/PTX/PTXTextureInterfaces.cpp.inc"

#define GET_OP_CLASSES
#include "ptxjit/Dialect/PTX/PTXTextureOps.cpp.inc"

void PTXDialect::registerTextureOps() {
  addOperations<
#define GET_OP_LIST
#include "ptxjit/Dialect/PTX/PTXTextureOps.cpp.inc"
      >();
}

unsigned ptx::getAxes(Geometry geometry) {
  switch (geometry) {
  case Geometry::OneD:
  case Geometry::LayeredOneD:
    return 1;
  case Geometry::TwoD:
  case Geometry::LayeredTwoD:
    return 2;
  case Geometry::ThreeD:
  case Geometry::Cube:
  case Geometry::LayeredCube:
    return 3;
  }
  llvm_unreachable("unknown geometry");
}

static LogicalResult verifyOnePerAxis(auto op, ValueRange values,
                                      StringRef what) {
  unsigned axes = getAxes(op.getGeometry());
  if (values.size() == axes)
    return success();
  return op.emitOpError() << "has " << values.size() << " " << what << ", but '"
                          << stringifyEnum(op.getGeometry()) << "' needs "
                          << axes;
}

static LogicalResult verifyPlace(auto op) {
  bool hasLayers = isLayered(op.getGeometry());
  if (hasLayers != bool(op.getLayer()))
    return op.emitOpError()
           << (hasLayers ? "needs a" : "takes no") << " layer for '"
           << stringifyEnum(op.getGeometry()) << "'";
  return verifyOnePerAxis(op, op.getCoordinates(), "coordinates");
}

static LogicalResult verifyLookup(auto op) {
  if (failed(verifyPlace(op)))
    return failure();
  if (op.getOffsets().empty())
    return success();
  if (isCube(op.getGeometry()))
    return op.emitOpError("takes no offsets for a cube map");
  return verifyOnePerAxis(op, op.getOffsets(), "offsets");
}

LogicalResult TextureFetchOp::verify() {
  if (isCube(getGeometry()))
    return emitOpError("cannot read a cube map");
  return verifyLookup(*this);
}

LogicalResult TextureSampleOp::verify() {
  if (failed(verifyLookup(*this)))
    return failure();
  if (getDx().empty() && getDy().empty())
    return success();
  if (getLevel())
    return emitOpError("takes a level or gradients, but not both");
  if (isCube(getGeometry()))
    return emitOpError("takes no gradients for a cube map");
  return success(
      succeeded(verifyOnePerAxis(*this, getDx(), "values in 'dx'")) &&
      succeeded(verifyOnePerAxis(*this, getDy(), "values in 'dy'")));
}

LogicalResult TextureGatherOp::verify() {
  if (!isCube(getGeometry()) && getAxes(getGeometry()) != 2)
    return emitOpError("needs a texture of two dimensions, or a cube map");
  return verifyLookup(*this);
}

LogicalResult TextureQueryOp::verify() {
  if (getLevel() &&
      !llvm::is_contained({TextureProperty::Width, TextureProperty::Height,
                           TextureProperty::Depth},
                          getProperty()))
    return emitOpError() << "takes no level for '"
                         << stringifyEnum(getProperty()) << "'";
  return success();
}

static LogicalResult verifySurfaceAccess(auto op, ValueRange values) {
  constexpr unsigned kMaxBits = 128;
  if (isCube(op.getGeometry()))
    return op.emitOpError("cannot access a cube map");
  if (!llvm::is_contained({1U, 2U, 4U}, values.size()) ||
      !llvm::all_equal(values.getTypes()))
    return op.emitOpError("needs one, two or four values, all of one type");
  size_t bits =
      values.size() * values.front().getType().getIntOrFloatBitWidth();
  if (bits > kMaxBits)
    return op.emitOpError()
           << "accesses " << bits << " bits, but the limit is " << kMaxBits;
  return verifyPlace(op);
}

LogicalResult SurfaceLoadOp::verify() {
  return verifySurfaceAccess(*this, getValues());
}

LogicalResult SurfaceStoreOp::verify() {
  if (failed(verifySurfaceAccess(*this, getValues())))
    return failure();
  if (getFormatted() && !getValues().front().getType().isInteger(32))
    return emitOpError("with 'formatted' needs i32 values");
  return success();
}

LogicalResult SurfaceReduceOp::verify() {
  if (getFormatted() && (getKind() == SurfaceReduction::MinS ||
                         getKind() == SurfaceReduction::MaxS))
    return emitOpError("with 'formatted' takes its sign from the surface, and "
                       "so needs 'minu' or 'maxu'");
  return verifySurfaceAccess(*this, getValue());
}
