//===- ExpandTextures.cpp - Expand texture and surface ops ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Sampler.h"
#include "Surfaces.h"
#include "ptxjit/Conversion/Passes.h"
#include "ptxjit/Transforms/Utils.h"

#include "llvm/ADT/TypeSwitch.h"

namespace ptxjit {
#define GEN_PASS_DEF_EXPANDTEXTURES
#include "ptxjit/Conversion/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;
using namespace ptxjit::texture;
using Fields = Descriptor::Fields;

/// `sampler` may be null.
static Lookup getLookup(IntBuilder &b, auto op, Value sampler,
                        unsigned offsetBits) {
  auto offsets = llvm::map_to_vector(op.getOffsets(), [&](Value offset) {
    return b.extractField(offset, 0, offsetBits, /*isSigned=*/true);
  });
  Value texture = op.getTexture();
  return {
      op.getGeometry(),    texture, sampler ? sampler : texture, op.getLayer(),
      op.getCoordinates(), offsets};
}

/// Programs mostly use one channel of the four, and the code for each is long.
/// An unused one is left null.
static Values readUsedChannels(Operation *op,
                               function_ref<Values(Sampler::Channels)> read) {
  SmallVector<unsigned, abi::kMaxTextureChannels> used;
  for (OpResult result : op->getResults())
    if (!result.use_empty())
      used.push_back(result.getResultNumber());
  Values results(op->getNumResults());
  for (auto [channel, value] : llvm::zip_equal(used, read(used)))
    results[channel] = value;
  return results;
}

static Values build(IntBuilder &b, ptx::TextureFetchOp op) {
  Sampler sampler(b, getLookup(b, op, /*sampler=*/nullptr, /*offsetBits=*/4));
  return readUsedChannels(op, [&](Sampler::Channels channels) {
    return sampler.fetch(channels, op.getLevel());
  });
}

static Values build(IntBuilder &b, ptx::TextureSampleOp op) {
  Sampler sampler(b, getLookup(b, op, op.getSampler(), /*offsetBits=*/4));
  Value detail = op.getLevel();
  if (!op.getDx().empty())
    detail = sampler.getDetail(op.getDx(), op.getDy());
  return readUsedChannels(op, [&](Sampler::Channels channels) {
    return sampler.sample(channels, detail);
  });
}

static Values build(IntBuilder &b, ptx::TextureGatherOp op) {
  return Sampler(b, getLookup(b, op, op.getSampler(), /*offsetBits=*/6))
      .gather(llvm::to_underlying(op.getChannel()));
}

static Value answer(IntBuilder &b, ptx::TextureQueryOp op) {
  using ptx::TextureProperty;
  Descriptor texture(b, op.getHandle());
  auto getLevel = [&] {
    return texture.getLevel(b.min(op.getLevel() ? op.getLevel() : b.i32(0),
                                  b.sub(texture.get(&Fields::levelCount), 1),
                                  /*isSigned=*/false));
  };
  auto getAddressMode = [&](unsigned axis) {
    // PTX's number for each `abi::AddressMode`, a digit each from the right.
    constexpr int kNumbers = 0x4130;
    Value mode = texture.get(&Fields::addressModes, axis);
    return b.bitAnd(b.shrClamped(b.i32(kNumbers), b.mul(mode, 4)), 0xf);
  };
  switch (op.getProperty()) {
  case TextureProperty::Width:
    return getLevel().extents[0];
  case TextureProperty::Height:
    return getLevel().reportedExtents[0];
  case TextureProperty::Depth:
    return getLevel().reportedExtents[1];
  case TextureProperty::Layers:
    return texture.get(&Fields::layers);
  case TextureProperty::Levels:
    return texture.get(&Fields::levelCount);
  case TextureProperty::Normalized:
    return texture.get(&Fields::normalizedCoordinates);
  case TextureProperty::ForcesUnnormalized:
    return texture.get(&Fields::forcesUnnormalized);
  case TextureProperty::Filter:
    return texture.get(&Fields::filtersTexels);
  case TextureProperty::AddressModeX:
    return getAddressMode(0);
  case TextureProperty::AddressModeY:
    return getAddressMode(1);
  case TextureProperty::AddressModeZ:
    return getAddressMode(2);
  }
  llvm_unreachable("unknown property");
}

static Values build(IntBuilder &b, ptx::TextureQueryOp op) {
  return {answer(b, op)};
}

static abi::TextureKind toABI(ptx::HandleKind kind) {
  switch (kind) {
  case ptx::HandleKind::Texture:
    return abi::TextureKind::Texture;
  case ptx::HandleKind::Sampler:
    return abi::TextureKind::Sampler;
  case ptx::HandleKind::Surface:
    return abi::TextureKind::Surface;
  }
  llvm_unreachable("unknown kind");
}

static Values build(IntBuilder &b, ptx::IsHandleOp op) {
  Value given = b.ne(op.getHandle(), 0);
  Value kind =
      loadGlobal(b, 32, b.add(op.getHandle(), offsetof(Fields, kind)), given);
  return {
      b.bitAnd(given, b.eq(kind, llvm::to_underlying(toABI(op.getKind()))))};
}

static void replace(IntBuilder &b, Operation *op) {
  Block *head = op->getBlock(), *tail = head->splitBlock(op);
  b.setLoc(op->getLoc());
  b.setInsertionPointToEnd(head);
  Values results =
      TypeSwitch<Operation *, Values>(op)
          .Case<ptx::TextureFetchOp, ptx::TextureSampleOp, ptx::TextureGatherOp,
                ptx::TextureQueryOp, ptx::IsHandleOp>(
              [&](auto typed) { return build(b, typed); })
          .Case<ptx::SurfaceLoadOp, ptx::SurfaceStoreOp, ptx::SurfaceReduceOp>(
              [&](auto typed) { return buildAccess(b, typed); });
  cf::BranchOp::create(b, tail);
  op->replaceAllUsesWith(results);
  op->erase();
}

namespace {
struct ExpandTexturesPass
    : ptxjit::impl::ExpandTexturesBase<ExpandTexturesPass> {
  void transform() override {
    func::FuncOp function = getOperation();
    auto ops = llvm::to_vector(function.getOps<ptx::TextureOpInterface>());
    if (ops.empty())
      return;
    IntBuilder b(function.getLoc(), &getContext());
    b.shareConstants();
    // From the last op back, so that splitting a block moves few ops.
    for (Operation *op : llvm::reverse(ops))
      replace(b, op);
    simplify(function);
  }
};
} // namespace
