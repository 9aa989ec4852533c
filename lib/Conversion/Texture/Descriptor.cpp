//===- Descriptor.cpp - Code that reads a texture's descriptor ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Descriptor.h"
#include "ptxjit/Dialect/PTX/Accesses.h"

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

Value loadGlobal(IntBuilder &b, unsigned width, Value address, Value guard) {
  auto load =
      ptx::LoadOp::create(b, b.getIntegerType(width), ptx::Space::Global,
                          ptx::Ordering::Weak, address, guard);
  // The address is ours, and not the program's.
  ptx::setAlignment(load, 1);
  ptx::setIncoherent(load);
  return load.getResult(0);
}

Value Level::getRow(IntBuilder &b, Value y, Value z) const {
  Value row = b.add(b.mul(extents[1], z), y);
  return b.add(data, b.mul(b.resize(pitch, 64), b.resize(row, 64)));
}

Value Descriptor::load(size_t offset) const {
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
