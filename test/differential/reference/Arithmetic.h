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

/// What `op` gives with the types and modifiers of `inst`. PTX leaves the bits
/// of a NaN open, so `payload` is put into each.
Value compute(Op op, const Instruction &inst, const std::array<Value, 3> &in,
              uint64_t payload);

/// The same for an instruction on bytes or on pairs of 16-bit floats; nothing
/// for any other.
std::optional<uint64_t> computePacked(Op op, const Instruction &inst,
                                      const std::array<Value, 3> &in);

} // namespace reference

#endif // PTXJIT_TEST_DIFFERENTIAL_ARITHMETIC_H
