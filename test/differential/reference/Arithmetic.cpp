//===- Arithmetic.cpp - Instructions that only compute --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <optional>

using namespace reference;
using Result = std::optional<uint64_t>;
using Wide = __int128;

template <typename T>
static bool compare(Mode mode, T a, T b) {
  switch (mode) {
  case Mode::Eq:
    return a == b;
  case Mode::Ne:
    return a < b || a > b;
  case Mode::Lt:
    return a < b;
  case Mode::Le:
    return a <= b;
  case Mode::Gt:
    return a > b;
  default:
    return a >= b;
  }
}

static Wide toNumber(Type type, uint64_t bits) {
  bits = type.extend(bits);
  return type.kind == 's' ? Wide(int64_t(bits)) : Wide(bits);
}

static Result computeInteger(Op op, const Instruction &inst,
                             const std::array<Value, 3> &in) {
  Type type = inst.source;
  Wide a = toNumber(type, in[0].bits), b = toNumber(type, in[1].bits);
  auto shift = [&] { return std::min(uint32_t(in[1].bits), type.bits); };
  auto product = [&] {
    return uint64_t(__uint128_t(a) * __uint128_t(b) >>
                    (inst.mode == Mode::Hi ? type.bits : 0));
  };
  switch (op) {
  case Op::Add:
    return a + b;
  case Op::Sub:
    return a - b;
  case Op::Mul:
    return product();
  case Op::Mad:
    return product() + in[2].bits;
  case Op::Div:
  case Op::Rem:
    if (b == 0 || toNumber(type, a / b) != a / b)
      return std::nullopt;
    return op == Op::Div ? a / b : a % b;
  case Op::Min:
    return std::min(a, b);
  case Op::Max:
    return std::max(a, b);
  case Op::Abs:
    return a < 0 ? -a : a;
  case Op::Neg:
    return -a;
  case Op::And:
    return a & b;
  case Op::Or:
    return a | b;
  case Op::Xor:
    return a ^ b;
  case Op::Not:
    return type.extend(~in[0].bits);
  case Op::Shl:
    return __uint128_t(a) << shift();
  case Op::Shr:
    return a >> shift();
  case Op::Popc:
    return std::popcount(uint64_t(a));
  case Op::Clz:
    return type.bits - std::bit_width(uint64_t(a));
  case Op::Setp:
    return compare(inst.mode, a, b);
  case Op::Cvt:
    return inst.type.extend(a);
  case Op::Exch:
    return b;
  case Op::Cas:
    return a == b ? in[2].bits : a;
  case Op::Inc:
    return a >= b ? 0 : a + 1;
  default:
    throw Invalid("not an operation on integers");
  }
}

template <typename T>
using BitsOf = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

template <typename T>
static T fromBits(uint64_t bits) {
  return std::bit_cast<T>(BitsOf<T>(bits));
}

/// The volatile copy keeps the operation ahead of a change of rounding mode.
template <typename T>
static uint64_t toBits(T value, uint64_t payload) {
  volatile T rounded = value;
  return std::bit_cast<BitsOf<T>>(T(rounded)) |
         (std::isnan(value) ? payload : 0);
}

/// Any integer or float fits a long double exactly, so this rounds once.
static Result convert(const Instruction &inst, uint64_t bits,
                      uint64_t payload) {
  Type from = inst.source, to = inst.type;
  volatile long double value = from.kind != 'f'
                                   ? (long double)toNumber(from, bits)
                               : from.bits == 32 ? fromBits<float>(bits)
                                                 : fromBits<double>(bits);
  if (to.kind == 'f')
    return to.bits == 32 ? toBits(float(value), payload)
                         : toBits(double(value), payload);
  if (std::isnan(value))
    return std::nullopt;
  long double end = std::ldexp(1.0L, int(to.bits) - (to.kind == 's'));
  return Wide(
      std::clamp(std::nearbyint(value), to.kind == 's' ? -end : 0.0L, end - 1));
}

template <typename T>
static Result computeFloat(Op op, Mode mode, const std::array<Value, 3> &in,
                           uint64_t payload) {
  volatile T a = fromBits<T>(in[0].bits), b = fromBits<T>(in[1].bits);
  auto give = [&](T value) { return toBits(value, payload); };
  switch (op) {
  case Op::Add:
    return give(a + b);
  case Op::Sub:
    return give(a - b);
  case Op::Mul:
    // Only an exact product gives the same sum whether it is fused or not.
    if (mode == Mode::MayFuse && std::fma(a, b, -(a * b)) != 0)
      return std::nullopt;
    return give(a * b);
  case Op::Mad:
    return give(std::fma(a, b, fromBits<T>(in[2].bits)));
  case Op::Div:
    return give(a / b);
  case Op::Rcp:
    return give(1 / a);
  case Op::Sqrt:
    return give(std::sqrt(a));
  case Op::Abs:
    return give(std::abs(a));
  case Op::Neg:
    return give(-a);
  // C's `fmin` and `fmax` would not pass over a signalling NaN.
  case Op::Min:
    return give(std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b);
  case Op::Max:
    return give(std::isnan(b) || a > b || (a == b && std::signbit(b)) ? a : b);
  case Op::Setp:
    return compare<T>(mode, a, b);
  default:
    throw Invalid("not an operation on floats");
  }
}

static uint64_t flush(uint64_t single) {
  return single & 0x7f800000 ? single : single & 0x80000000;
}

/// An operation on f32 with `.ftz`.
static Result computeFlushing(Op op, const Instruction &inst,
                              std::array<Value, 3> in, uint64_t payload) {
  for (Value &operand : in)
    operand.bits = flush(operand.bits);
  if (inst.mode == Mode::Approx)
    return approximate(op, in[0].bits);
  // A GPU flushes just where x86 finds an underflow.
  std::feclearexcept(FE_UNDERFLOW);
  Result result = computeFloat<float>(op, inst.mode, in, payload);
  if (!result || op == Op::Setp)
    return result;
  return inst.isExact && std::fetestexcept(FE_UNDERFLOW) ? *result & 0x80000000
                                                         : flush(*result);
}

Value reference::compute(Op op, const Instruction &inst,
                         const std::array<Value, 3> &in, uint64_t payload) {
  if (op == Op::Mov)
    return in[0];
  if (op == Op::Selp)
    return in[2].defined ? in[in[2].bits ? 0 : 1] : Value();
  if (!in[0].defined || !in[1].defined || !in[2].defined)
    return {};

  Result result = computePacked(op, inst, in);
  if (result)
    return {*result, true};
  if (inst.rounding != FE_TONEAREST)
    std::fesetround(inst.rounding);
  if (inst.type.kind != 'f' && inst.source.kind != 'f')
    result = computeInteger(op, inst, in);
  else if (op == Op::Cvt)
    result = convert(inst, in[0].bits, payload);
  else if (inst.flushes)
    result = computeFlushing(op, inst, in, payload);
  else if (inst.type.bits == 32)
    result = computeFloat<float>(op, inst.mode, in, payload);
  else
    result = computeFloat<double>(op, inst.mode, in, payload);
  if (inst.rounding != FE_TONEAREST)
    std::fesetround(FE_TONEAREST);
  if (result && inst.isExact && inst.type.kind == 'f' && inst.type.bits == 32 &&
      op != Op::Cvt && op != Op::Setp && std::isnan(fromBits<float>(*result)))
    result = kGpuNaN;
  return {result.value_or(0), result.has_value()};
}
