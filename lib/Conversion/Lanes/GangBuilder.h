//===- GangBuilder.h - Builds vector code for a gang ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CONVERSION_LANES_GANGBUILDER_H
#define PTXJIT_LIB_CONVERSION_LANES_GANGBUILDER_H

#include "ptxjit/Dialect/PTX/Kernel.h"
#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace ptxjit {

/// One value for each chunk of a gang.
using Parts = llvm::SmallVector<mlir::Value, 4>;

/// The pieces of vector code that do not depend on lane shapes. In a gang of
/// one thread, a chunk is a scalar.
class GangBuilder : public ptx::IntBuilder {
public:
  /// Appends the new entry block to `function`.
  GangBuilder(mlir::func::FuncOp function, ptx::Gang gang);

  const ptx::Gang gang;
  /// Whether little code matters more than fast code.
  bool isCompact = false;

  /// Runs `build` at the end of the entry block, which dominates all.
  mlir::Value atEntry(llvm::function_ref<mlir::Value()> build);
  mlir::Block *getEntry() const { return entry; }

  mlir::Type chunkType(mlir::Type element);
  mlir::Value zero(mlir::Type type);
  mlir::Value splat(mlir::Value scalar);
  /// A chunk whose lane `i` holds `value(i)`.
  mlir::Value chunkConstant(mlir::Type element,
                            llvm::function_ref<int64_t(unsigned)> value);
  mlir::Value extract(mlir::Value chunk, unsigned lane);
  Parts forEachChunk(llvm::function_ref<mlir::Value(unsigned)> build);
  /// A vector whose element `i` is element `picks[i]` of the equally long
  /// `sources`, taken as one row. A negative pick is any value.
  mlir::Value permute(llvm::ArrayRef<mlir::Value> sources,
                      llvm::ArrayRef<int64_t> picks);
  /// Joins vectors of one type, whose number is a power of two.
  mlir::Value concatenate(llvm::ArrayRef<mlir::Value> vectors);

  /// One bit for each lane of `masks`, the first lowest.
  mlir::Value laneBits(llvm::ArrayRef<mlir::Value> masks);
  mlir::Value anyLane(llvm::ArrayRef<mlir::Value> masks);
  mlir::Value allLanes(llvm::ArrayRef<mlir::Value> masks);
  /// The index of the lowest bit of `bits`, or 0 if there is none.
  mlir::Value firstLane(mlir::Value bits);

  mlir::Type pointerType() { return getType<mlir::LLVM::LLVMPointerType>(); }
  mlir::Value getContextPointer() const { return entry->getArgument(0); }
  /// A field of the `abi::BlockContext`.
  mlir::Value contextField(size_t offset, mlir::Type type);
  mlir::Value windowPointer(ptx::Space space);
  /// The host pointer for a scalar address.
  mlir::Value pointerTo(ptx::Space space, mlir::Value address);
  mlir::Value advance(mlir::Value pointer, int64_t bytes);
  /// `pointer` plus `index`, which may be a vector, times `stride`.
  mlir::Value advance(mlir::Value pointer, mlir::Value index, int64_t stride);
  mlir::Value read(mlir::Value pointer, mlir::Type type);
  void write(mlir::Value pointer, mlir::Value value);
  void prefetch(mlir::Value pointer);

  mlir::Value allocateStack(uint64_t bytes);
  /// Stack memory, which is the caller's until `releaseScratch`.
  mlir::Value scratch(uint64_t bytes);
  void releaseScratch() { scratchInUse = 0; }

  /// A gang's values in scratch memory, so that a loop can index them.
  struct LaneArray {
    mlir::Value pointer;
    mlir::Type element;
  };
  LaneArray makeArray(mlir::Type element);
  LaneArray spill(llvm::ArrayRef<mlir::Value> parts);
  Parts reload(LaneArray array);
  mlir::Value read(LaneArray array, mlir::Value lane);
  void write(LaneArray array, mlir::Value lane, mlir::Value value);

  /// Builds `usual` where `condition` holds, as it nearly always does, and
  /// `rare` elsewhere. Returns what the one that ran gave.
  Values choosePath(mlir::Value condition, llvm::function_ref<Values()> usual,
                    llvm::function_ref<Values()> rare);
  /// Builds a loop over the lanes in `bits`, from the lowest, that carries
  /// values from `initial` on.
  Values forEachLane(
      mlir::Value bits, mlir::ValueRange initial,
      llvm::function_ref<Values(mlir::Value lane, mlir::ValueRange)> body);
  void forEachLane(mlir::Value bits,
                   llvm::function_ref<void(mlir::Value lane)> body);

private:
  mlir::Block *entry;
  llvm::DenseMap<size_t, mlir::Value> fields;
  /// What `pointerTo` has built in each block, or under null for all.
  llvm::DenseMap<std::tuple<mlir::Block *, ptx::Space, mlir::Value>,
                 mlir::Value>
      pointers;
  /// Each with its size.
  llvm::SmallVector<std::pair<mlir::Value, uint64_t>> scratchPool;
  unsigned scratchInUse = 0;
};

} // namespace ptxjit

#endif // PTXJIT_LIB_CONVERSION_LANES_GANGBUILDER_H
