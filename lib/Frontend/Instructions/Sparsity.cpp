//===- Sparsity.cpp - spcompress and spdecompress -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Elements and indices lie side by side in their registers, the first lowest.
//
//===----------------------------------------------------------------------===//

#include "Matrix.h"

using namespace mlir;
using namespace ptxjit;

namespace {
struct Shape {
  explicit Shape(const ast::Opcode &opcode)
      : elementBits(opcode.type().bits()), indexBits(opcode.has("b2") ? 2 : 4) {
    auto [few, many] = opcode.get("ratio").substr(4).split(':');
    few.getAsInteger(10, kept);
    many.getAsInteger(10, group);
    opcode.get("count").drop_front().getAsInteger(10, groups);
    // There it counts registers of the result.
    if (opcode.mnemonic == "spcompress")
      groups *= 16 / elementBits;
  }

  unsigned elementBits, indexBits;
  /// So many elements are `kept` of each `group`.
  unsigned kept = 0, group = 0, groups = 0;
};
} // namespace

/// Each field of the registers as an i32.
static SmallVector<Value> readFields(Emitter &e, char name, unsigned width) {
  SmallVector<Value> fields;
  for (Value word : e.readVector(name))
    for (unsigned at = 0; at < 32; at += width)
      fields.push_back(e.extractField(word, at, width));
  return fields;
}

static void writeFields(Emitter &e, char name, ArrayRef<Value> fields,
                        unsigned width) {
  SmallVector<Value> words(llvm::divideCeil(fields.size() * width, 32),
                           e.i32(0));
  for (auto [index, field] : llvm::enumerate(fields)) {
    Value &word = words[index * width / 32];
    word = e.bitOr(e.shl(field, index * width % 32), word);
  }
  e.writeVector(name, words);
}

static void emitDecompress(Emitter &e) {
  Shape shape(e.opcode());
  SmallVector<Value> indices = readFields(e, 'a', shape.indexBits);
  SmallVector<Value> values = readFields(e, 'b', shape.elementBits);
  SmallVector<Value> dense(size_t{shape.groups} * shape.group, e.i32(0));
  for (auto [place, result] : llvm::enumerate(dense)) {
    size_t first = place / shape.group * shape.kept;
    for (size_t source = first; source < first + shape.kept; ++source)
      result = e.select(e.eq(indices[source], place % shape.group),
                        values[source], result);
  }
  writeFields(e, 'd', dense, shape.elementBits);
}

/// A signed integer that is the greater, the more the `descriptor` wants the
/// element. Its bit 0 asks for magnitudes, and its bit 1 for the least.
static Value rank(Emitter &e, Value element, Value descriptor, Value type) {
  // By the number of the type.
  auto choose = [&](ArrayRef<int64_t> choices) {
    Value chosen = e.i32(choices.front());
    for (size_t index = 1; index < choices.size(); ++index)
      chosen = e.select(e.eq(type, index), choices[index], chosen);
    return chosen;
  };
  // The types of a byte are u8, s8, e5m2, e4m3, e3m2 and e2m3, and the others
  // f16 and bf16.
  bool isByte = e.type().bits() == 8;
  Value sign =
      isByte ? choose({0x100, 0x80, 0x80, 0x80, 0x20, 0x20}) : e.i32(0x8000);
  Value lastNumber = isByte ? choose({0xff, 0xff, 0x7c, 0x7e, 0xff, 0xff})
                            : choose({0x7c00, 0x7f80});
  Value isNegative = e.ne(e.bitAnd(element, sign), 0);
  Value magnitude = e.bitAnd(element, e.sub(sign, 1));
  if (isByte)
    magnitude = e.select(e.bitAnd(e.eq(type, 1), isNegative),
                         e.sub(sign, magnitude), magnitude);
  Value keepsSign = e.eq(e.bitAnd(descriptor, 1), 0);
  Value key =
      e.select(e.bitAnd(isNegative, keepsSign), e.bitNot(magnitude), magnitude);
  key = e.select(e.eq(e.bitAnd(descriptor, 2), 0), key, e.bitNot(key));
  return e.select(e.less(lastNumber, magnitude, /*isSigned=*/false), INT32_MAX,
                  key);
}

/// The indices of the two greatest `keys`, in their order. The first of equal
/// keys wins.
static std::array<Value, 2> pickTwo(Emitter &e, ArrayRef<Value> keys) {
  SmallVector<Value> losses(keys.size(), e.i32(0));
  for (size_t later = 1; later < keys.size(); ++later) {
    for (size_t earlier = 0; earlier < later; ++earlier) {
      Value laterWins =
          e.resize(e.less(keys[earlier], keys[later], /*isSigned=*/true), 32);
      losses[earlier] = e.add(laterWins, losses[earlier]);
      losses[later] = e.add(e.bitXor(laterWins, 1), losses[later]);
    }
  }
  auto isKept = [&](unsigned index) {
    return e.less(losses[index], 2, /*isSigned=*/false);
  };
  auto find = [&](unsigned best, unsigned next, unsigned otherwise) {
    Value rest = e.select(isKept(next), next, e.i32(otherwise));
    return e.select(isKept(best), best, rest);
  };
  return {find(0, 1, 2), find(3, 2, 1)};
}

static void emitCompress(Emitter &e) {
  Shape shape(e.opcode());
  Value descriptor = e.read('b');
  Value type = e.extractField(descriptor, 2, 3);
  ptx::TrapOp::create(
      e, ptx::Fault::Trap,
      e.less(shape.elementBits == 8 ? 5 : 1, type, /*isSigned=*/false));
  SmallVector<Value> dense = readFields(e, 'a', shape.elementBits);
  SmallVector<Value> indices, values;
  for (size_t first = 0; first < dense.size(); first += shape.group) {
    ArrayRef<Value> group = ArrayRef(dense).slice(first, shape.group);
    auto keys = llvm::map_to_vector(group, [&](Value element) {
      return rank(e, element, descriptor, type);
    });
    for (Value index : pickTwo(e, keys)) {
      Value value = group.front();
      for (size_t other = 1; other < group.size(); ++other)
        value = e.select(e.eq(index, other), group[other], value);
      indices.push_back(index);
      values.push_back(value);
    }
  }
  writeFields(e, 'p', indices, shape.indexBits);
  writeFields(e, 'd', values, shape.elementBits);
}

static std::string checkShape(const ast::Instruction &instruction,
                              const ast::Module & /*module*/) {
  Shape shape(*instruction.opcode);
  if (instruction.find('p') && !instruction.opcode->has("sp::2:4"))
    return "it can only keep 2 of 4, with '.sp::2:4'";
  if (shape.kept * shape.elementBits > 32)
    return "what is kept of a group must fit a register";
  if (shape.group > 1U << shape.indexBits)
    return "the indices are too narrow for a group";
  auto count = [&](unsigned bits) -> unsigned {
    return llvm::divideCeil(bits * shape.groups, 32);
  };
  unsigned indices = count(shape.kept * shape.indexBits);
  unsigned values = count(shape.kept * shape.elementBits);
  unsigned dense = count(shape.group * shape.elementBits);
  if (instruction.find('p'))
    return checkRegisterCounts(instruction,
                               {{'p', indices}, {'d', values}, {'a', dense}});
  return checkRegisterCounts(instruction,
                             {{'d', dense}, {'a', indices}, {'b', values}});
}

static constexpr ModifierSet kSets[] = {
    {"ratio", "sp::1:2|sp::1:4|sp::1:8|sp::1:16|sp::2:4|sp::2:8|sp::2:16|sp::4:"
              "8|sp::4:16"},
    {"count", "x1|x2|x4|x8|x16|x32|x64"},
};

static constexpr Row kRows[] = {
    {"spcompress.b8|b16.b2|b4.$ratio.$count p:b32*, d:b32*, a:b32*, b:b32 "
     "@sm_107a @9.4",
     emitCompress, Guarding::Branch, checkShape},
    {"spdecompress.b8|b16.b2|b4.$ratio.$count d:b32*, a:b32*, b:b32* @sm_107a "
     "@9.4",
     emitDecompress, Guarding::Blend, checkShape},
};

constexpr Family ptxjit::kSparsityFamily = {"Structured sparsity", kRows,
                                            kSets};
