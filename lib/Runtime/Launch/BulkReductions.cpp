//===- BulkReductions.cpp - Combines arrays, element by element -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BulkReductions.h"

#include "ptxjit/Support/BFloat16.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <functional>

namespace ptxjit::runtime {

using abi::BulkOp;
using abi::ElementType;

/// Updates as many elements at a time as fit in a `Word`.
template <typename Word, typename T, auto Combine>
static void update(char *target, const char *source) {
  constexpr size_t kElementBytes = sizeof(T);
  using Elements = std::array<T, sizeof(Word) / kElementBytes>;
  Word operand = 0;
  std::memcpy(&operand, source, sizeof(operand));
  auto operands = std::bit_cast<Elements>(operand);
  auto apply = [&](Word old) {
    auto elements = std::bit_cast<Elements>(old);
    std::ranges::transform(elements, operands, elements.begin(), Combine);
    return std::bit_cast<Word>(elements);
  };
  std::atomic_ref word(*reinterpret_cast<Word *>(target));
  Word old = word.load(std::memory_order_relaxed);
  while (
      !word.compare_exchange_weak(old, apply(old), std::memory_order_relaxed))
    continue;
}

template <typename T, auto Combine>
static void reduce(char *target, const char *source, size_t bytes) {
  using Element = std::conditional_t<
      sizeof(T) == 2, uint16_t,
      std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>;
  size_t at = 0;
  for (; at + sizeof(uint64_t) <= bytes; at += sizeof(uint64_t))
    update<uint64_t, T, Combine>(target + at, source + at);
  for (; at < bytes; at += sizeof(T))
    update<Element, T, Combine>(target + at, source + at);
}

template <typename T>
static BulkReduction findForInteger(BulkOp op) {
  using Bits = std::make_unsigned_t<T>;
  switch (op) {
  case BulkOp::Add:
    return reduce<Bits, std::plus<Bits>{}>;
  case BulkOp::Min:
    return reduce<T, [](T a, T b) { return std::min(a, b); }>;
  case BulkOp::Max:
    return reduce<T, [](T a, T b) { return std::max(a, b); }>;
  case BulkOp::And:
    return reduce<Bits, std::bit_and<Bits>{}>;
  case BulkOp::Or:
    return reduce<Bits, std::bit_or<Bits>{}>;
  case BulkOp::Xor:
    return reduce<Bits, std::bit_xor<Bits>{}>;
  default:
    return nullptr;
  }
}

static uint32_t increment(uint32_t old, uint32_t limit) {
  return old >= limit ? 0 : old + 1;
}

static uint32_t decrement(uint32_t old, uint32_t limit) {
  return old == 0 || old > limit ? limit : old - 1;
}

/// With a GPU's NaN. A sum of 16-bit floats may be rounded twice, since a float
/// has over twice their digits.
template <typename T>
static T narrow(float value) {
  if constexpr (sizeof(T) == sizeof(float))
    return std::isnan(value) ? std::bit_cast<T>(INT32_MAX) : value;
  else
    return std::isnan(value) ? std::bit_cast<T>(int16_t{INT16_MAX}) : T(value);
}

template <typename T>
static T add(T a, T b) {
  return narrow<T>(static_cast<float>(a) + static_cast<float>(b));
}

/// A NaN passes through unchanged.
static double addDoubles(double a, double b) {
  return std::isnan(b) ? b : std::isnan(a) ? a : a + b;
}

static float flush(float value) {
  return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0F, value)
                                                : value;
}

static float addFlushing(float a, float b) {
  return flush(add(flush(a), flush(b)));
}

/// A NaN loses against a number, and -0 is less than +0.
template <typename T, bool Least>
static T pickExtreme(T a, T b) {
  auto x = static_cast<float>(a), y = static_cast<float>(b);
  bool isLess = x == y ? std::signbit(x) : x < y;
  return narrow<T>(std::isnan(y) || (!std::isnan(x) && isLess == Least) ? x
                                                                        : y);
}

template <typename T>
static BulkReduction findForHalf(BulkOp op) {
  switch (op) {
  case BulkOp::Add:
    return reduce<T, add<T>>;
  case BulkOp::Min:
    return reduce<T, pickExtreme<T, true>>;
  case BulkOp::Max:
    return reduce<T, pickExtreme<T, false>>;
  default:
    return nullptr;
  }
}

BulkReduction findBulkReduction(BulkOp op, ElementType type) {
  auto onlySum = [&](BulkReduction sum) {
    return op == BulkOp::Add ? sum : nullptr;
  };
  switch (type) {
  case ElementType::U32:
    if (op == BulkOp::Inc)
      return reduce<uint32_t, increment>;
    if (op == BulkOp::Dec)
      return reduce<uint32_t, decrement>;
    return findForInteger<uint32_t>(op);
  case ElementType::S32:
    return findForInteger<int32_t>(op);
  case ElementType::U64:
    return findForInteger<uint64_t>(op);
  case ElementType::S64:
    return op == BulkOp::Min || op == BulkOp::Max ? findForInteger<int64_t>(op)
                                                  : nullptr;
  case ElementType::F16:
    return findForHalf<_Float16>(op);
  case ElementType::BF16:
    return findForHalf<BFloat16>(op);
  case ElementType::F32:
  case ElementType::TF32:
    return onlySum(reduce<float, add<float>>);
  case ElementType::F32Ftz:
  case ElementType::TF32Ftz:
    return onlySum(reduce<float, addFlushing>);
  case ElementType::F64:
    return onlySum(reduce<double, addDoubles>);
  default:
    return nullptr;
  }
}

} // namespace ptxjit::runtime
