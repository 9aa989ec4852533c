//===- Distributions.h - From random bits to numbers ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The loops here and in the engines are compiled for several instruction sets.
// They use no fused operations, so that all give the same bits.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CUDA_LIBRARIES_RANDOM_DISTRIBUTIONS_H
#define PTXJIT_LIB_CUDA_LIBRARIES_RANDOM_DISTRIBUTIONS_H

#include "ptxjit/Support/Vectorized.h"

#include <cstddef>
#include <cstdint>
#include <memory>

namespace ptxjit::curand {

class Poisson;

enum class Distribution { Bits, Uniform, Normal, LogNormal, Poisson };

/// What one call asks for.
struct Request {
  Distribution distribution;
  /// Whether a number has 64 bits, and not 32.
  bool isWide;
  void *output;
  size_t count;
  double mean = 0;
  double deviation = 1;
  std::shared_ptr<const Poisson> poisson = nullptr;

  bool isGaussian() const {
    return distribution == Distribution::Normal ||
           distribution == Distribution::LogNormal;
  }
  size_t getWidth() const { return isWide ? 8 : 4; }
  void *getPlace(size_t index) const {
    return static_cast<char *>(output) + index * getWidth();
  }
};

/// Above 0 and at most 1.
inline float toUniformFloat(uint32_t bits) {
  return bits * 0x1p-32F + 0x1p-33F;
}
inline double toUniformDouble(uint32_t bits) {
  return bits * 0x1p-32 + 0x1p-32;
}
inline double toUniformDouble53(uint64_t bits) {
  return static_cast<int64_t>(bits) * 0x1p-53 + 0x1p-54;
}

/// Makes `count` numbers, each from one word, or from two if it is wide. Normal
/// ones are made in pairs.
void convertWords(const Request &request, const uint32_t *words, size_t count,
                  void *numbers);

/// If `request` is Gaussian, turns pairs of uniform numbers into what it wants.
void convertUniform(const Request &request, size_t count, void *numbers);

/// Turns standard normal numbers into what the Gaussian `request` wants.
void convertNormal(const Request &request, size_t count, void *numbers);

/// The quantile of the standard normal distribution, for up to about a half.
double getNormalQuantile(double probability, bool isWide);

} // namespace ptxjit::curand

#endif // PTXJIT_LIB_CUDA_LIBRARIES_RANDOM_DISTRIBUTIONS_H
