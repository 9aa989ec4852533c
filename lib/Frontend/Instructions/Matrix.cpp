//===- Matrix.cpp - What mma and wmma share -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Matrix.h"
#include "Frontend/Import/Floats.h"
#include "Frontend/Import/KernelImporter.h"
#include "Frontend/Syntax/Diagnostics.h"
#include "ptxjit/ABI/Kernel.h"

using namespace mlir;
using namespace ptxjit;
using ptx::kLanesPerRow;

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

bool ptxjit::addsExactly(Emitter &e, DataType factor) {
  return e.kernel().getOptions().exact && factor.isFloat() &&
         factor != DataType::F64;
}

ptx::MmaMode ptxjit::getMode(Emitter &e, DataType factor) {
  return factor.isFloat() && isSparse(e.opcode())
             ? ptx::MmaMode::Sparse
             : e.findEnumerator<ptx::MmaMode>().value_or(ptx::MmaMode::Plain);
}

ptx::MatrixElement ptxjit::getElement(DataType factor) {
  return ptx::symbolizeMatrixElement(factor.name()).value();
}

ptx::MmaOp ptxjit::multiplyTiles(Emitter &e, Tiles a, Tiles b,
                                 ValueRange sums) {
  bool exact = addsExactly(e, a.type);
  // If only one of D and C is f16, a GPU converts it and adds in f32.
  bool halves = exact && e.type() == DataType::F16 &&
                e.opcode().types.back() == DataType::F16;
  return ptx::MmaOp::create(e, sums.getTypes(), getMode(e, a.type), exact,
                            halves, getElement(a.type), a.registers,
                            getElement(b.type), b.registers, sums);
}

Value ptxjit::takeFrom(Emitter &e, Value value, Value lane) {
  Value bits =
      ptx::ShuffleOp::create(e, e.i32(-1), e.bits(value), lane, nullptr);
  return e.bitcast(bits, value.getType());
}

//===----------------------------------------------------------------------===//
// Sparse factors
//===----------------------------------------------------------------------===//

bool ptxjit::isSparse(const ast::Opcode &opcode) {
  return opcode.has("sp") || opcode.has("sp::ordered_metadata");
}

std::string ptxjit::checkSelector(const ast::Instruction &instruction,
                                  unsigned tiles) {
  unsigned choices = (instruction.opcode->type(1).bits() >= 16 ? 8 : 4) / tiles;
  if (instruction.findConstant('f') >= choices)
    return "the sparsity selector must be less than " + std::to_string(choices);
  return {};
}

/// Spreads the stored half of a sparse tile over one of the two that it stands
/// for. `indices` has four bits for each pair of stored `unit`-bit pieces,
/// which say where among four they belong. `absent` is a word of gaps.
static Value spreadTile(Emitter &e, Value stored, Value indices, unsigned unit,
                        unsigned half, Value absent) {
  Value lane = ptx::LaneIdOp::create(e);
  Value word = e.add(e.bitAnd(lane, kLanesPerRow - 1), half * kLanesPerRow);
  Value source = e.bitOr(e.bitAnd(lane, ~(kLanesPerRow - 1)), e.shr(word, 1));
  Value pair = takeFrom(e, stored, source), isOdd = e.bitAnd(word, 1);
  // Four 16-bit pieces take two words, and a stored word has two 8-bit pairs.
  Value first = unit == 16 ? e.mul(isOdd, 2) : e.i32(0);
  if (unit == 8)
    pair = e.shr(pair, e.mul(isOdd, 16));
  indices = e.shr(indices, e.mul(unit == 16 ? e.shr(word, 1) : word, 4));

  SmallVector<Value> pieces = e.unpack(absent, unit);
  for (auto [place, piece] : llvm::enumerate(pieces))
    for (unsigned i : {0, 1})
      piece = e.select(
          e.eq(e.bitAnd(e.shr(indices, 2 * i), 3), e.add(first, place)),
          e.resize(e.shr(pair, i * unit), unit), piece);
  return e.pack(pieces);
}

Value ptxjit::getSigns(Emitter &e, DataType type) {
  Value sign =
      e.constant(e.getIntegerType(type.bits()), llvm::minIntN(type.bits()));
  return e.pack(Registers(32 / type.bits(), sign));
}

Value ptxjit::dropNegativeZeros(Emitter &e, Value word, DataType type) {
  unsigned width = type.bits();
  SmallVector<Value> elements = e.unpack(word, width);
  for (Value &element : elements)
    element = e.select(e.eq(element, llvm::minIntN(width)), 0, element);
  return e.pack(elements);
}

Registers ptxjit::spreadSparse(Emitter &e, DataType type,
                               SmallVector<Value> stored) {
  Value absent = e.i32(0);
  if (type.isFloat()) {
    absent = getSigns(e, type);
    for (Value &word : stored)
      word = dropNegativeZeros(e, word, type);
  }

  // A row's indices are in one of its own lanes. For wide elements, the two
  // tiles of a column share that lane's word.
  unsigned unit = type.bits() >= 16 ? 16 : 8, tilesPerWord = unit / 8;
  Value metadata = e.read('e');
  Value firstLane =
      e.add(e.bitAnd(ptx::LaneIdOp::create(e), ~(kLanesPerRow - 1)),
            e.operand('f').value * int64_t(stored.size() / tilesPerWord));
  Registers dense(2 * stored.size());
  for (auto [tile, word] : llvm::enumerate(stored)) {
    Value indices =
        e.shr(takeFrom(e, metadata, e.add(firstLane, tile / tilesPerWord)),
              tile % tilesPerWord * 16);
    for (unsigned half : {0, 1})
      dense[(tile / 2 * 2 + half) * 2 + tile % 2] =
          spreadTile(e, word, indices, unit, half, absent);
  }
  return dense;
}
