//===- Products.h - The matrix product of a warpgroup ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_TEST_DIFFERENTIAL_PRODUCTS_H
#define PTXJIT_TEST_DIFFERENTIAL_PRODUCTS_H

#include "Thread.h"

#include <span>

namespace reference {

constexpr unsigned kWarpgroupSize = 4 * kWarpSize;

/// Carries out the `wgmma` that all threads of `group` wait at.
void multiply(Machine &machine, std::span<Thread> group);

} // namespace reference

#endif // PTXJIT_TEST_DIFFERENTIAL_PRODUCTS_H
