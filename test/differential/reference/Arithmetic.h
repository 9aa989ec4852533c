//===- Arithmetic.h - Instructions that only compute ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_TEST_DIFFERENTIAL_ARITHMETIC_H
#define PTXJIT_TEST_DIFFERENTIAL_ARITHMETIC_H

#include "Program.h"

#include <optional>

namespace reference {

inline constexpr uint64_t kGpuNaN = 0x7fffffff;

/// What `op` gives with the types and modifiers of `inst`. PTX leaves the bits
/// of a NaN open, so `payload` is put into each, unless `--exact` settles it.
Value compute(Op op, const Instruction &inst, const std::array<Value, 3> &in,
              uint64_t payload);

/// The same for an instruction on bytes or on pairs of 16-bit floats; nothing
/// for any other.
std::optional<uint64_t> computePacked(Op op, const Instruction &inst,
                                      const std::array<Value, 3> &in);

/// `ex2.approx.ftz.f32` or `rcp.approx.ftz.f32` of a flushed operand.
uint64_t approximate(Op op, uint64_t bits);

} // namespace reference

#endif // PTXJIT_TEST_DIFFERENTIAL_ARITHMETIC_H
