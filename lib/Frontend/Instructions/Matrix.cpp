//===- Matrix.cpp - What mma and wmma share -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Matrix.h"
#include "Frontend/Import/Floats.h"
#include "Frontend/Syntax/Diagnostics.h"
#include "ptxjit/ABI/Kernel.h"

using namespace mlir;
using namespace ptxjit;

MatrixShape::MatrixShape(const ast::Opcode &opcode) {
  for (const ast::Opcode::Modifier &modifier : opcode.modifiers) {
    StringRef word = modifier.word;
    auto take = [&](StringRef letter, unsigned &extent) {
      return word.consume_front(letter) && !word.consumeInteger(10, extent);
    };
    if (take("m", m) && take("n", n) && take("k", k))
      return;
  }
  llvm_unreachable("the row has no shape");
}

unsigned ptxjit::countRegisters(DataType type, unsigned elements) {
  return elements * type.bits() / std::max(type.bits(), 32U) / abi::kWarpSize;
}

std::string
ptxjit::checkRegisterCounts(const ast::Instruction &instruction,
                            ArrayRef<std::pair<char, unsigned>> counts) {
  for (auto [name, wanted] : counts) {
    const ast::Operand &operand = *instruction.find(name);
    size_t found =
        operand.is(ast::Operand::Kind::Vector) ? operand.elements.size() : 1;
    if (found != wanted)
      return "this shape needs a vector of " + std::to_string(wanted) +
             ", but found " + quote(operand.text);
  }
  return {};
}

static bool canHold(DataType declared, DataType element) {
  if (declared.isBits() || element.bits() <= 8 || element == DataType::F64)
    return true;
  if (element.isInteger())
    return declared.isInteger();
  if (element == DataType::F32)
    return declared == element;
  return declared == DataType::F16x2;
}

bool ptxjit::hasWrongRegisters(const ast::Instruction &instruction,
                               const ast::Module & /*module*/) {
  ArrayRef<DataType> types = instruction.opcode->types;
  for (auto [index, name] : llvm::enumerate(StringRef("dabc"))) {
    const ast::Operand *fragment = instruction.find(name);
    if (!fragment || !fragment->is(ast::Operand::Kind::Vector))
      continue;
    // With two types, they are those of D and C, and the factors are f16.
    DataType element = types[std::min(index, types.size() - 1)];
    if (types.size() == 2 && (name == 'a' || name == 'b'))
      element = DataType::F16;
    for (const ast::Operand &part : fragment->elements)
      if (part.is(ast::Operand::Kind::Register) &&
          !canHold(part.declaredType, element))
        return true;
  }
  return false;
}

Emitter::Address ptxjit::toTileAddress(Emitter &e, Emitter::Address address) {
  if (address.space == ptx::Space::Shared || !ptx::isWindowed(address.space))
    return address;
  return {ptx::Space::Generic, e.toGeneric(address)};
}

Registers ptxjit::readSums(Emitter &e, DataType type) {
  Registers sums;
  for (Value value : e.readVector('c')) {
    if (type == DataType::F16)
      sums.append(decodeFloats(e, DataType::F16x2, value));
    else
      sums.push_back(e.bitcast(value, e.getType(type)));
  }
  return sums;
}

void ptxjit::writeSums(Emitter &e, DataType type, ArrayRef<Value> sums) {
  if (type != DataType::F16)
    return e.writeVector('d', sums);
  Registers pairs;
  for (size_t i = 0; i < sums.size(); i += 2)
    pairs.push_back(e.pack(
        {encodeFloat(e, type, sums[i]), encodeFloat(e, type, sums[i + 1])}));
  e.writeVector('d', pairs);
}

ValueRange ptxjit::multiplyTiles(Emitter &e, Tiles a, Tiles b,
                                 ValueRange sums) {
  auto elementOf = [](Tiles tiles) {
    return ptx::symbolizeMatrixElement(tiles.type.name()).value();
  };
  ptx::MmaMode mode =
      a.type.isFloat() && !e.modifier("sp").empty()
          ? ptx::MmaMode::Sparse
          : e.findEnumerator<ptx::MmaMode>().value_or(ptx::MmaMode::Plain);
  return ptx::MmaOp::create(e, sums.getTypes(), mode, elementOf(a), a.registers,
                            elementOf(b), b.registers, sums)
      .getD();
}
