//===- Import.h - From parsed PTX to the ptx dialect ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_FRONTEND_IMPORT_H
#define PTXJIT_FRONTEND_IMPORT_H

#include "ptxjit/Frontend/Parse.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace ptxjit {

struct ImportOptions {
  /// Whether `mad.f32` for an sm_1x target is what those GPUs ran, rather than
  /// an FMA.
  bool truncatesMad = false;
  /// Whether results have a GPU's bits even where PTX leaves them open.
  bool exact = false;
  /// Whether to add the profiler's probes of instructions and branches.
  bool profile = false;
  /// Whether an op's location also names its instruction, such as `bar.sync`.
  bool namesInstructions = false;
  /// Whether to add the race check's probes of asynchronous instructions.
  bool tracksCopies = false;
  /// Whether to add the calls that a debugger needs; see ABI/Probe.h.
  bool debug = false;
  /// Whether to name values and blocks; see Dialect/PTX/Utils/Names.h.
  bool names = false;
};

/// Builds the IR of `kernel`, which must be supported, and of the functions
/// that it can call, which are private. Returns null, after a diagnostic, if
/// loops nest too deeply.
mlir::OwningOpRef<mlir::ModuleOp> importKernel(const ParsedModule &module,
                                               const KernelInfo &kernel,
                                               mlir::MLIRContext &context,
                                               ImportOptions options = {});

} // namespace ptxjit

#endif // PTXJIT_FRONTEND_IMPORT_H
