//===- DataType.cpp - The types of elements -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DataType.h"

#include "ptxjit/Support/BFloat16.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace ptxjit::blas {

namespace {

/// Its bits are those of a half, moved up to the same point and scaled by the
/// difference of the exponents' biases.
template <int Fraction, int Scale, int Largest>
struct Float8 {
  static constexpr int kShift = 10 - Fraction;

  explicit Float8(float value) {
    if (std::isnan(value))
      return;
    float size = std::min<float>(std::abs(value), Largest) / Scale;
    float step = std::ldexp(1.0f, std::max(std::ilogb(size), -14) - Fraction);
    auto half = static_cast<_Float16>(std::nearbyint(size / step) * step);
    bits = std::signbit(value) << 7 | std::bit_cast<uint16_t>(half) >> kShift;
  }
  explicit operator float() const {
    uint16_t half = (bits & 0x80) << 8 | (bits & 0x7f) << kShift;
    return (bits & 0x7f) == 0x7f
               ? NAN
               : static_cast<float>(std::bit_cast<_Float16>(half)) * Scale;
  }

  uint8_t bits = 0x7f;
};
} // namespace

template <typename T>
static constexpr bool kIsWorkType =
    std::is_same_v<T, float> || std::is_same_v<T, double>;

template <typename To, typename From>
[[gnu::always_inline]] static inline To convertReal(From value) {
  if constexpr (std::is_same_v<From, To>) {
    return value;
  } else if constexpr (std::is_integral_v<To>) {
    using Limits = std::numeric_limits<To>;
    return std::isnan(value) ? 0
                             : std::nearbyint(std::clamp<double>(
                                   value, Limits::min(), Limits::max()));
  } else if constexpr (std::is_integral_v<From> ||
                       (kIsWorkType<From> && kIsWorkType<To>)) {
    return value;
  } else {
    return static_cast<To>(static_cast<float>(value));
  }
}

#ifdef __x86_64__
/// Without F16C, each half would take a call.
template <typename From, typename To>
[[gnu::target("avx2,f16c")]] static void convertWithAvx2(const From *from,
                                                         To *to, Index count) {
  for (Index i = 0; i < count; ++i)
    to[i] = convertReal<To>(from[i]);
}
#endif

template <typename From, typename To>
static void convertLine(const From *from, Index fromStep, To *to, Index toStep,
                        Index count) {
#ifdef __x86_64__
  if (fromStep == 1 && toStep == 1 && __builtin_cpu_supports("avx2"))
    return convertWithAvx2(from, to, count);
#endif
  for (Index i = 0; i < count; ++i)
    to[i * toStep] = convertReal<To>(from[i * fromStep]);
}

template <typename Body>
static void visitRealType(cudaDataType type, Body body) {
  switch (type) {
  case CUDA_R_64F:
    return body.template operator()<double>();
  case CUDA_R_16F:
    return body.template operator()<_Float16>();
  case CUDA_R_16BF:
    return body.template operator()<BFloat16>();
  case CUDA_R_8I:
    return body.template operator()<int8_t>();
  case CUDA_R_32I:
    return body.template operator()<int32_t>();
  case CUDA_R_8F_E4M3:
    return body.template operator()<Float8<3, 256, 448>>();
  case CUDA_R_8F_E5M2:
    return body.template operator()<Float8<2, 1, 57344>>();
  default:
    return body.template operator()<float>();
  }
}

void convertReals(const void *from, cudaDataType fromType, Index fromStep,
                  void *to, cudaDataType toType, Index toStep, Index count) {
  visitRealType(fromType, [&]<typename From> {
    visitRealType(toType, [&]<typename To> {
      if constexpr (kIsWorkType<From> || kIsWorkType<To> ||
                    std::is_same_v<From, To>)
        convertLine(static_cast<const From *>(from), fromStep,
                    static_cast<To *>(to), toStep, count);
    });
  });
}

Number loadNumber(const void *from, cudaDataType type) {
  double parts[2] = {};
  convertReals(from, getRealType(type), 1, parts, CUDA_R_64F, 1,
               1 + isComplex(type));
  return {parts[0], parts[1]};
}

void storeNumber(Number value, void *to, cudaDataType type) {
  double parts[] = {value.real(), value.imag()};
  convertReals(parts, CUDA_R_64F, 1, to, getRealType(type), 1,
               1 + isComplex(type));
}

} // namespace ptxjit::blas
