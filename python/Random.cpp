//===- Random.cpp - Random words, for PyTorch's adapter -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Random.h"

#include "ptxjit/Support/Philox.h"
#include "ptxjit/Support/Vectorized.h"

namespace ptxjit::python {

PTXJIT_VECTORIZED static void drawRows(uint64_t seed, uint64_t counter,
                                       size_t lanes, uint32_t *rows) {
#pragma clang loop vectorize(assume_safety)
  for (size_t lane = 0; lane < lanes; ++lane) {
    auto [x, y, z, w] = computePhilox(seed, lane, counter);
    rows[lane] = x;
    rows[lanes + lane] = y;
    rows[2 * lanes + lane] = z;
    rows[3 * lanes + lane] = w;
  }
}

Object drawPhilox(PyObject *arguments) {
  unsigned long long address, seed, first, counters, lanes;
  parse(arguments, "KKKKK", &address, &seed, &first, &counters, &lanes);
  withoutGil([&] {
    for (size_t i = 0; i < counters; ++i)
      drawRows(seed, first + i, lanes,
               reinterpret_cast<uint32_t *>(address) + 4 * lanes * i);
  });
  return build("");
}

} // namespace ptxjit::python
