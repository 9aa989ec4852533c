//===- Budgets.h - Limits on the time that compilation takes --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Passing a limit costs speed at run time, and never changes a result. Limits
// that refuse a kernel are in docs/limits.md.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_TARGET_BUDGETS_H
#define PTXJIT_TARGET_BUDGETS_H

#include <cstddef>
#include <cstdint>

namespace ptxjit::budget {

//===----------------------------------------------------------------------===//
// Kernels that are too large for a step, in the order of the steps
//===----------------------------------------------------------------------===//

/// PTX instructions. A larger kernel is compiled as at -O0, since parts of LLVM
/// take time that grows with the square of its size.
inline constexpr uint32_t kOptimizedInstructions = 100'000;

/// Ops. Below -O2, a larger kernel runs a thread at a time if it may, since
/// LLVM's quick instruction selector knows few vector instructions.
inline constexpr size_t kQuickVectorOps = 100'000;

/// The places at which diverged lanes may be left waiting, summed over basic
/// blocks. Each has a mask and values, which every path to it carries along,
/// so a kernel with more runs a thread at a time if it may.
inline constexpr size_t kWaitingPlaces = 10'000;

/// Beyond these, `ptx-untangle-flow` makes branches go through one block.
inline constexpr unsigned kLoopDepth = 24;
inline constexpr unsigned kExitPlaces = 64;

/// Ops. Each chunk of a gang is a copy of the code, so a larger kernel gets
/// fewer chunks than the name says.
inline constexpr size_t kEightChunkOps = 128;
inline constexpr size_t kFourChunkOps = 400;
inline constexpr size_t kTwoChunkOps = 2000;

/// Ops, times the chunks of a gang. At -O0, a larger kernel calls routines for
/// its vector instructions, each of which costs as much as twenty in line.
inline constexpr size_t kInlineVectorOps = 1000;

/// LLVM instructions. Another core compiles some of a larger kernel that calls
/// routines.
inline constexpr size_t kOneCoreInstructions = 20'000;

/// Accesses whose lane shapes are not certain. With more, compact code gathers
/// at once, rather than have a test and two paths for each.
inline constexpr size_t kTestedAccesses = 40;

/// Basic blocks, and values that flow into phis, of an LLVM function. Most of
/// LLVM's passes, and its greedy register allocator, take time that grows with
/// the square of these, so a function with more is not optimised.
inline constexpr size_t kOptimizedBlocks = 10'000;
inline constexpr size_t kOptimizedIncomingValues = 80'000;

/// Basic blocks and instructions of an LLVM function. Nothing is hoisted out of
/// the loops of a larger one: that is quadratic too, and would only be spilled.
inline constexpr size_t kHoistingBlocks = 1000;
inline constexpr size_t kHoistingInstructions = 40'000;

/// Masks in a chain of `and`. InstCombine can take seconds over a longer one,
/// as a long `else if` gives, and is then left out.
inline constexpr unsigned kMaskChain = 64;
/// So it is if a function of over `kHoistingBlocks` has an `alloca` with this
/// many uses, all of which InstCombine walks again and again.
inline constexpr unsigned kAllocaUses = 1000;

/// Instructions. A longer basic block is cut into pieces for instruction
/// selection. A cut hides values from it, so most blocks stay whole.
inline constexpr size_t kWholeBlockInstructions = 4000;
inline constexpr size_t kPieceInstructions = 500;

//===----------------------------------------------------------------------===//
// How much code a pass may copy, in ops
//===----------------------------------------------------------------------===//

/// The size to which inlining may take a function, and how many times that much
/// it may copy in all, lest a chain of calls cost the square of its length.
inline constexpr unsigned kInlinedOps = 200'000;
inline constexpr size_t kInlinedFunctions = 5;
/// What a kernel with recursion may copy of functions that have several calls.
inline constexpr size_t kRepeatedOps = 1000;

/// What all unrolling may add to a kernel.
inline constexpr unsigned kUnrollGrowth = 4096;

/// The largest kernel, or loop, that is given a second version.
inline constexpr size_t kVersionedKernelOps = 1500;
inline constexpr size_t kVersionedLoopOps = 200;
inline constexpr size_t kInterleavedLoopOps = 300;

/// A kernel of up to this size gets one for a smaller gain.
inline constexpr size_t kCheapKernelOps = 200;

/// What splitting may add for one loop over gangs, and for all of a kernel's.
inline constexpr int64_t kSplitLoopGrowth = 32;
inline constexpr int64_t kSplitKernelGrowth = 400;

/// A direct kernel's regions may have `kRegionFactor` times its size, and
/// `kRegionAllowance` more. Otherwise it becomes resumable, which copies
/// nothing.
inline constexpr size_t kRegionFactor = 3;
inline constexpr size_t kRegionAllowance = 1000;

/// What lies between a direct kernel's stops and its barriers is compiled
/// twice. If that is more than this, and more than half of the kernel, the
/// kernel becomes resumable instead.
inline constexpr size_t kScheduledOps = 1500;

//===----------------------------------------------------------------------===//
// How long a pass goes on looking
//===----------------------------------------------------------------------===//

/// Rounds over a whole function.
inline constexpr unsigned kSimplifyRounds = 4;
inline constexpr unsigned kUnrollRounds = 4;
inline constexpr unsigned kResidueSweeps = 8;

/// How far back from a value its sources are followed.
inline constexpr unsigned kAddressTerms = 4;
inline constexpr unsigned kBoundsDepth = 128;
inline constexpr unsigned kGangTestDepth = 16;
inline constexpr unsigned kHoistDepth = 8;
inline constexpr unsigned kOneLaneDepth = 8;

/// How many of its sources are looked at.
inline constexpr size_t kAddressSources = 128;
inline constexpr size_t kExplainedValues = 256;
inline constexpr size_t kMaskSources = 64;
inline constexpr unsigned kQuotientSources = 48;
inline constexpr size_t kSimulatedValues = 64;
inline constexpr unsigned kSlopeValues = 96;

/// The basic blocks over which a value may be live, if it is to share its place
/// in the frame.
inline constexpr size_t kCoalescedBlocks = 256;

/// The records for which further fields are looked for at one time.
inline constexpr size_t kOpenRecords = 16;

/// The accesses that are scheduled together, each of which is compared with all
/// others.
inline constexpr size_t kScheduledAccesses = 1500;

} // namespace ptxjit::budget

#endif // PTXJIT_TARGET_BUDGETS_H
