//===- Descriptor.cpp - Code that reads a texture's descriptor ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Descriptor.h"
#include "ptxjit/Dialect/PTX/Accesses.h"

using namespace mlir;

namespace ptxjit::texture {

Values branch(Emitter &e, Value condition, function_ref<Values()> ifTrue,
              function_ref<Values()> ifFalse) {
  if (std::optional<uint64_t> known = e.asConstant(condition))
    return *known ? ifTrue() : ifFalse();
  Block *join = e.addBlock();
  Block *second = e.addBlock();
  Block *first = e.addBlock();
  cf::CondBranchOp::create(e, condition, first, second);
  Values results;
  for (auto [block, arm] : {std::pair(first, ifTrue), {second, ifFalse}}) {
    e.continueIn(block);
    results = arm();
    cf::BranchOp::create(e, join, results);
  }
  for (Value &result : results)
    result = join->addArgument(result.getType(), e.getLoc());
  e.continueIn(join);
  return results;
}

Geometry::Geometry(const ast::Opcode &opcode) {
  StringRef name = opcode.get("geom");
  isLayered = name.consume_front("a");
  isCube = name == "cube";
  axes = isCube ? 3 : name.front() - '0';
}

Value loadGlobal(ptx::IntBuilder &b, unsigned width, Value address,
                 Value guard) {
  auto load =
      ptx::LoadOp::create(b, b.getIntegerType(width), ptx::Space::Global,
                          ptx::Ordering::Weak, address, guard);
  // The address is ours, and not the program's.
  ptx::setAlignment(load, 1);
  ptx::setIncoherent(load);
  return load.getResult(0);
}

Value Level::getRow(ptx::IntBuilder &b, Value y, Value z) const {
  Value row = b.add(b.mul(extents[1], z), y);
  return b.add(data, b.mul(b.resize(pitch, 64), b.resize(row, 64)));
}

Value Descriptor::load(size_t offset) const {
  return loadGlobal(e, 32, e.add(handle, offset));
}

Level Descriptor::getLevel(Value index) const {
  using abi::TextureLevel;
  Value start = e.add(handle, e.resize(e.mul(index, sizeof(TextureLevel)), 64));
  auto field = [&](unsigned width, size_t offset) {
    return loadGlobal(e, width,
                      e.add(start, offsetof(Fields, levels) + offset));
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

bool usesHandle(const ast::Instruction &instruction,
                const ast::Module & /*module*/) {
  return instruction.find('a')->is(ast::Operand::Kind::Register);
}

std::string checkCoordinates(const ast::Instruction &instruction,
                             const ast::Module & /*module*/) {
  Geometry geometry(*instruction.opcode);
  if (geometry.isCube && instruction.find('e'))
    return "a cube map takes no offsets";
  const std::tuple<char, const char *, unsigned> vectors[] = {
      {'c', "coordinates", geometry.size()},
      {'e', "offsets", geometry.axes},
      {'x', "gradients", geometry.axes},
      {'y', "gradients", geometry.axes}};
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

} // namespace ptxjit::texture
