//===- Kernel.h - A kernel's attributes -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_DIALECT_PTX_KERNEL_H
#define PTXJIT_DIALECT_PTX_KERNEL_H

#include "ptxjit/ABI/Kernel.h"
#include "ptxjit/Dialect/PTX/PTXAttrs.h"
#include "ptxjit/Dialect/PTX/Statistics.h"

#include <array>

namespace ptxjit::ptx {

/// How threads are packed: `width` consecutive threads run in step, as
/// `chunks()` vectors of `chunk` lanes each.
struct Gang {
  unsigned width, chunk;

  unsigned chunks() const { return width / chunk; }
};

struct KnownParam {
  /// A power of two that divides it.
  uint32_t multiple = 1;
  std::optional<int64_t> value;
};

/// Typed access to what passes record on a kernel.
class Kernel {
public:
  using Block = std::array<uint32_t, 3>;

  explicit Kernel(mlir::func::FuncOp function) : function(function) {}

  /// From the stage `gang` on.
  Gang getGang() const;
  void setGang(Gang gang);

  /// An extent of 0 is known only at run time.
  Block getBlock() const;
  void setBlock(Block block);
  /// The threads in a block, if that is known.
  std::optional<unsigned> getThreads() const;
  /// The most gangs that a block can have.
  unsigned getMaxGangs() const;

  /// Of `Const` or `Param`.
  uint32_t getWindowBytes(Space space) const;

  /// What `load` gives in every launch, as far as `ptx.known_params` tells.
  KnownParam getKnown(LoadOp load) const;

  /// For each thread.
  uint32_t getLocalBytes() const;
  void setLocalBytes(uint32_t bytes);

  /// For the whole block.
  void setFrameBytes(uint64_t bytes);
  void setResumePoints(llvm::ArrayRef<abi::ResumePoint> points);

  /// Whether the scheduler runs all of its regions.
  bool isResumable() const;

  abi::KernelLayout getLayout() const;

  /// Whether passes should explain their decisions, as remarks.
  bool wantsRemarks() const { return function->hasAttr(kRemarksAttr); }
  void requestRemarks();

private:
  int64_t getNumber(llvm::StringRef name) const;
  void setNumber(llvm::StringRef name, int64_t number);

  mlir::func::FuncOp function;
};

/// The PTX line that `loc` stands for, or 0.
unsigned getLine(mlir::Location loc);

/// Whether `op` reads a kernel parameter, which is the same whenever and
/// wherever it is read.
bool isParameterLoad(mlir::Operation *op);

/// Whether `op` may run for threads that did not reach it.
bool needsNoMask(mlir::Operation *op);

} // namespace ptxjit::ptx

#endif // PTXJIT_DIALECT_PTX_KERNEL_H
