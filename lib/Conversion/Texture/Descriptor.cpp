//===- Descriptor.cpp - Code that reads a texture's descriptor ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Descriptor.h"
#include "ptxjit/Dialect/PTX/Accesses.h"
#include "ptxjit/Dialect/PTX/Kernel.h"

using namespace mlir;

namespace ptxjit::texture {

Value choose(IntBuilder &b, Value condition, function_ref<Value()> ifTrue,
             function_ref<Value()> ifFalse) {
  return b
      .branch(
          condition, [&] { return Values{ifTrue()}; },
          [&] { return Values{ifFalse()}; })
      .front();
}

Values loadGlobal(IntBuilder &b, TypeRange types, Value address, Value guard) {
  auto load = ptx::LoadOp::create(b, types, ptx::Space::Global,
                                  ptx::Ordering::Weak, address, guard);
  // The address is ours, and not the program's.
  ptx::setAlignment(load, 1);
  ptx::setIncoherent(load);
  return load.getValues();
}

Value loadGlobal(IntBuilder &b, unsigned width, Value address, Value guard) {
  return loadGlobal(b, b.getIntegerType(width), address, guard).front();
}

Value Level::getRow(IntBuilder &b, Value y, Value z) const {
  Value row = b.add(b.mul(extents[1], z), y);
  return b.mul(b.resize(pitch, offsetWidth), b.resize(row, offsetWidth));
}

/// Whether `handle` is the one that `known` describes.
static bool isHandleOf(Value handle, ptx::KnownTextureAttr known) {
  if (!known.getReference()) {
    auto load = handle.getDefiningOp<ptx::LoadOp>();
    return load && ptx::isParameterLoad(load) &&
           *IntBuilder::asConstant(load.getAddress()) +
                   sizeof(uint64_t) *
                       cast<OpResult>(handle).getResultNumber() ==
               known.getOffset();
  }
  std::optional<uint64_t> offset = 0;
  if (auto sum = handle.getDefiningOp<arith::AddIOp>()) {
    offset = IntBuilder::asConstant(sum.getRhs());
    handle = sum.getLhs();
  }
  auto window = handle.getDefiningOp<ptx::WindowOp>();
  return window && window.getSpace() == ptx::Space::Global &&
         offset == known.getOffset();
}

Descriptor::Descriptor(IntBuilder &b, Value handle) : b(b), handle(handle) {
  if (auto textures =
          ptx::getFact<ptx::KnownTexturesAttr>(b.getBlock()->getParentOp()))
    for (ptx::KnownTextureAttr known : textures.getTextures())
      if (isHandleOf(handle, known))
        format = known.getFormat();
}

Value Descriptor::load(size_t offset) const {
  if (size_t word = offset / sizeof(int32_t); word < format.size())
    return b.i32(format[word]);
  return loadGlobal(b, 32, b.add(handle, offset));
}

Level Descriptor::getLevel(Value index) const {
  using abi::TextureLevel;
  Value start = b.add(handle, b.resize(b.mul(index, sizeof(TextureLevel)), 64));
  auto field = [&](unsigned width, size_t offset) {
    return loadGlobal(b, width,
                      b.add(start, offsetof(Fields, levels) + offset));
  };
  Level level;
  if (isKnown() && b.asConstant(get(&Fields::isLarge)) == 0)
    level.offsetWidth = 32;
  level.data = field(64, offsetof(TextureLevel, data));
  for (auto [axis, extent] : llvm::enumerate(level.extents))
    extent =
        field(32, offsetof(TextureLevel, extents) + axis * sizeof(uint32_t));
  for (auto [axis, extent] : llvm::enumerate(level.reportedExtents))
    extent = field(32, offsetof(TextureLevel, reportedExtents) +
                           axis * sizeof(uint32_t));
  level.pitch = field(32, offsetof(TextureLevel, pitch));
  return level;
}

} // namespace ptxjit::texture
