//===- Products.cpp - The matrix product of a warpgroup -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The factors are s8 or f16, and are not transposed. Floats must be small whole
// numbers, whose sum is the same in any order.
//
//===----------------------------------------------------------------------===//

#include "Products.h"

#include <bit>
#include <cmath>

using namespace reference;

static constexpr unsigned kRowWords = 8, kRowsOfWarp = 16;
/// A row of A, or a column of B.
using Row = std::array<int32_t, 4 * kRowWords>;

static int32_t requireSmall(double number, double limit) {
  if (!(std::abs(number) <= limit) || number != std::trunc(number))
    throw Invalid("a product may be inexact");
  return int32_t(number);
}

static void setWord(Row &row, unsigned index, Value word, Type type) {
  if (!word.defined)
    throw Invalid("a factor is undefined");
  unsigned count = 32 / type.bits;
  for (unsigned i = 0; i < count; ++i) {
    auto bits = int32_t(type.extend(word.bits >> i * type.bits));
    if (type.kind == 'f')
      bits = requireSmall(
                 std::ldexp(1024 + (bits & 1023), (bits >> 10 & 31) - 25), 8) *
             (bits >> 15 ? -1 : 1);
    row[index * count + i] = bits;
  }
}

static Row readRow(Machine &machine, const Thread &thread, uint64_t descriptor,
                   unsigned number) {
  auto getField = [&](unsigned bit) {
    return (descriptor >> bit & 0x3FFF) * 16;
  };
  constexpr std::array kWidths = {16U, 128U, 64U, 32U};
  unsigned width = kWidths[descriptor >> 62];
  Object &memory = machine.shared[thread.accessor.rank].variables.at(
      machine.program.matrices);
  uint64_t start = getField(0) - machine.skew + number / 8 * getField(32) +
                   uint64_t(number % 8 * width);
  Row row = {};
  for (unsigned word = 0; word < kRowWords; ++word) {
    uint64_t at = start + 4 * word / width * getField(16) + 4 * word % width;
    at ^= (at >> 7) % (width / 16) << 4;
    setWord(row, word, memory.load(thread.accessor, at, 4),
            thread.getInstruction().source);
  }
  return row;
}

static Value addTo(Value sum, int32_t product, Type type) {
  if (type.kind != 'f' || !sum.defined)
    return {uint32_t(sum.bits + product), sum.defined};
  int32_t old = requireSmall(std::bit_cast<float>(uint32_t(sum.bits)), 1 << 20);
  return {std::bit_cast<uint32_t>(float(old + product)), true};
}

/// The operands are the sums, A's descriptor or four registers, B's descriptor,
/// and whether to add. Floats go on with two signs and the transpositions.
void reference::multiply(Machine &machine, std::span<Thread> group) {
  const Instruction &inst = group[0].getInstruction();
  bool isFloat = inst.type.kind == 'f';
  bool hasRegisters = inst.operands.size() - inst.sums == (isFloat ? 9 : 6);
  size_t left = inst.sums, right = left + (hasRegisters ? 4 : 1);
  auto getCommon = [&](size_t index) {
    for (Thread &thread : group)
      if (thread.require(index) != group[0].require(index))
        throw Invalid("the threads of a product disagree");
    return group[0].require(index);
  };
  uint64_t a = hasRegisters ? 0 : getCommon(left), b = getCommon(right);
  bool adds = getCommon(right + 1);
  auto sign =
      int32_t(isFloat ? getCommon(right + 2) * getCommon(right + 3) : 1);
  machine.fuel -= int64_t(group.size() * inst.sums);

  for (unsigned warp = 0; warp < kWarpgroupSize / kWarpSize; ++warp) {
    std::span<Thread> lanes =
        group.subspan(size_t(warp) * kWarpSize, kWarpSize);
    std::array<Row, kRowsOfWarp> rows = {};
    for (unsigned row = 0; row < kRowsOfWarp; ++row) {
      if (!hasRegisters)
        rows[row] = readRow(machine, lanes[0], a, warp * kRowsOfWarp + row);
      for (unsigned word = 0; hasRegisters && word < kRowWords; ++word)
        setWord(rows[row], word,
                lanes[row % 8 * 4 + word % 4][left + (word / 4 * 2 + row / 8)],
                inst.source);
    }
    for (unsigned n = 0; n < 2 * inst.sums; ++n) {
      Row column = readRow(machine, lanes[0], b, n);
      for (unsigned row = 0; row < kRowsOfWarp; ++row) {
        int32_t product = 0;
        for (size_t k = 0; k < column.size(); ++k)
          product += rows[row][k] * column[k];
        Value &sum =
            lanes[row % 8 * 4 + n % 8 / 2][n / 8 * 4 + row / 8 * 2 + n % 2];
        sum = addTo(adds ? sum : Value{0, true}, sign * product, inst.type);
      }
    }
  }
}
