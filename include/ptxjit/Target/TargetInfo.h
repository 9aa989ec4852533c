//===- TargetInfo.h - The one description of a CPU ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_TARGET_TARGETINFO_H
#define PTXJIT_TARGET_TARGETINFO_H

#include "ptxjit/Support/Pool.h"
#include "ptxjit/Target/CostModel.h"

#include "llvm/Support/CodeGen.h"
#include "llvm/Support/Error.h"

namespace llvm {
class TargetMachine;
namespace legacy {
class PassManagerBase;
} // namespace legacy
} // namespace llvm

namespace mlir {
class Operation;
} // namespace mlir

namespace ptxjit {
class Architecture;
namespace expand {
class MathShortcuts;
} // namespace expand

/// What stands for the host's CPU, with the features that it really has.
inline constexpr llvm::StringLiteral kNativeCpu = "native";

/// Each is made once, and lasts as long as the process. Thread-safe.
class TargetInfo {
public:
  /// `cpu` is as LLVM names it, or `kNativeCpu`, or empty for the same.
  static llvm::Expected<const TargetInfo &> get(llvm::StringRef cpu);

  /// That of the module around `op`, by its `ptx.target`. If that names an
  /// unknown CPU, reports an error and returns null.
  static const TargetInfo *lookup(mlir::Operation *op);

  const CostModel &getCosts() const { return *costs; }
  const expand::MathShortcuts &getMathShortcuts() const { return *shortcuts; }

  /// Fails, naming a feature, if the host cannot run this target's code.
  llvm::Error checkRunsOnHost() const;

  /// Code generation changes a machine, so no two compilations can share one.
  Pool<llvm::TargetMachine>::Loan
  borrowMachine(llvm::CodeGenOptLevel level) const;

  /// Adds what must follow instruction selection.
  void addMachinePasses(llvm::legacy::PassManagerBase &passes) const;

private:
  explicit TargetInfo(llvm::StringRef name);
  ~TargetInfo();

  const Architecture &architecture;
  std::string cpu, requestedFeatures;
  /// All that are on, which the CPU's name implies too.
  std::vector<llvm::StringRef> features;
  std::optional<CostModel> costs;
  std::unique_ptr<expand::MathShortcuts> shortcuts;
  /// Each builds its tables once, which takes as long as a small kernel does.
  mutable Pool<llvm::TargetMachine> machines;
};

/// The host's CPU and its features. This is quicker than `TargetInfo::get`.
const std::string &describeHost();

} // namespace ptxjit

#endif // PTXJIT_TARGET_TARGETINFO_H
