//===- Probes.h - Building probes -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_DIALECT_PTX_UTILS_PROBES_H
#define PTXJIT_DIALECT_PTX_UTILS_PROBES_H

#include "ptxjit/ABI/Probe.h"
#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"

#include <bit>

namespace ptxjit::ptx {

/// `rows` are integers of up to 64 bits.
inline void createProbe(mlir::ImplicitLocOpBuilder &builder,
                        abi::ProbeSite site, mlir::ValueRange rows = {},
                        mlir::Value guard = nullptr) {
  IntBuilder b(builder.getLoc(), builder);
  llvm::SmallVector<mlir::Value> inputs{b.i64(std::bit_cast<int64_t>(site))};
  for (mlir::Value row : rows)
    inputs.push_back(b.resize(row, 64));
  HostCallOp::create(b, abi::kProbeFunction, inputs, guard);
}

} // namespace ptxjit::ptx

#endif // PTXJIT_DIALECT_PTX_UTILS_PROBES_H
