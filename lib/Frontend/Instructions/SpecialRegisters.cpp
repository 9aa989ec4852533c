//===- SpecialRegisters.cpp - Special registers ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Frontend/Syntax/SpecialRegisters.h"
#include "Frontend/Import/Emitter.h"
#include "Frontend/Import/KernelImporter.h"
#include "ptxjit/ABI/Clocks.h"

#include "ptxjit/ABI/Kernel.h"

using namespace mlir;
using namespace ptxjit;
using Reg = ptx::SpecialRegister;

template <Reg Field>
static Value emitField(Emitter &e, unsigned /*component*/) {
  return ptx::SpecialRegisterOp::create(e, Field);
}

template <const ptx::Axes &Axes>
static Value emitAxis(Emitter &e, unsigned component) {
  if (component == Axes.size())
    return e.i32(0);
  return ptx::SpecialRegisterOp::create(e, Axes[component]);
}

template <int Number>
static Value emitNumber(Emitter &e, unsigned component) {
  return e.i32(component == 3 ? 0 : Number);
}

static constexpr ptx::Axes kClusterExtent = {Reg::ClusterX, Reg::ClusterY,
                                             Reg::ClusterZ};

template <const ptx::Axes &Axes>
static Value emitInClusters(Emitter &e, unsigned component) {
  if (component == Axes.size())
    return e.i32(0);
  return e.div(e.special(Axes[component]),
               e.special(kClusterExtent[component]));
}

static Value emitPlaceInCluster(Emitter &e, unsigned component) {
  if (component == kClusterExtent.size())
    return e.i32(0);
  return e.rem(e.special(ptx::kBlockIndex[component]),
               e.special(kClusterExtent[component]));
}

static Value emitClusterSize(Emitter &e, unsigned /*component*/) {
  return e.countClusterBlocks();
}

static Value emitLane(Emitter &e, unsigned /*component*/) {
  return ptx::LaneIdOp::create(e);
}

static Value emitWarp(Emitter &e, unsigned /*component*/) {
  return e.shr(ptx::ThreadIdOp::create(e), llvm::Log2_32(abi::kWarpSize));
}

/// `Pattern`, moved up to the lane's bit, and perhaps inverted.
template <int Pattern, bool Invert>
static Value emitLaneMask(Emitter &e, unsigned /*component*/) {
  Value mask = e.shl(Pattern, ptx::LaneIdOp::create(e));
  return Invert ? e.bitNot(mask) : mask;
}

static Value readTime(Emitter &e, StringRef source, unsigned shift) {
  return e.shr(ptx::HostCallOp::create(e, source, ValueRange(), e.guard()),
               shift);
}

template <unsigned Shift>
static Value emitClock(Emitter &e, unsigned /*component*/) {
  return readTime(e, abi::kClockFunction, Shift);
}

template <unsigned Shift>
static Value emitTimer(Emitter &e, unsigned /*component*/) {
  return readTime(e, abi::kTimerFunction, Shift);
}

static Value emitEnvironment(Emitter &e, unsigned number) {
  if (number != 1 && number != 2)
    return e.i32(0);
  return ptx::SpecialRegisterOp::create(e, number == 1 ? Reg::WorkspaceHigh
                                                       : Reg::WorkspaceLow);
}

static Value emitReservedSize(Emitter &e, unsigned /*component*/) {
  return e.i32(static_cast<int64_t>(e.kernel().scope().reservedSharedBytes));
}

static Value emitReservedEnd(Emitter &e, unsigned /*component*/) {
  return e.i32(static_cast<int64_t>(e.kernel().scope().dynamicSharedOffset));
}

/// The two numbered offsets get half of the memory each.
static Value emitReservedOffset(Emitter &e, unsigned number) {
  return e.sub(emitReservedEnd(e, 0), e.shr(emitReservedSize(e, 0), number));
}

static Value emitAggregateShared(Emitter &e, unsigned /*component*/) {
  return e.add(emitField<Reg::DynamicSharedBytes>(e, 0), emitReservedEnd(e, 0));
}

static Value emitTotalShared(Emitter &e, unsigned /*component*/) {
  constexpr int64_t kAllocationUnit = 128;
  Value bytes = e.sub(emitAggregateShared(e, 0), emitReservedSize(e, 0));
  return e.bitAnd(e.add(bytes, kAllocationUnit - 1), -kAllocationUnit);
}

static constexpr int kWarpsPerMultiprocessor = 64;
static constexpr Since kFermi = {20, 20}, kTimer = {30, 31}, kSizes = {20, 41},
                       kReserved = {80, 76}, kClusters = {90, 78};

using Emit = Value (*)(Emitter &, unsigned);

static constexpr SpecialRegister onceNarrower(SpecialRegister special) {
  special.wasNarrower = true;
  return special;
}

static constexpr SpecialRegister vectorOf(StringLiteral name, Emit emit,
                                          Since since = {}) {
  return {name, DataType::U32, emit, since, /*isVector=*/true};
}

static constexpr SpecialRegister numbered(SpecialRegister special,
                                          unsigned first, unsigned last) {
  special.firstNumber = first;
  special.count = last - first + 1;
  return special;
}

static constexpr SpecialRegister kSpecialRegisters[] = {
    onceNarrower(vectorOf("%tid", emitAxis<ptx::kThreadIndex>)),
    onceNarrower(vectorOf("%ntid", emitAxis<ptx::kBlockExtent>)),
    onceNarrower(vectorOf("%ctaid", emitAxis<ptx::kBlockIndex>)),
    onceNarrower(vectorOf("%nctaid", emitAxis<ptx::kGridExtent>)),
    {"%laneid", DataType::U32, emitLane},
    {"%warpid", DataType::U32, emitWarp},
    {"%nwarpid", DataType::U32, emitNumber<kWarpsPerMultiprocessor>, kFermi},
    {"%smid", DataType::U32, emitField<Reg::Worker>},
    {"%nsmid", DataType::U32, emitField<Reg::Workers>, kFermi},
    onceNarrower({"%gridid", DataType::U64, emitField<Reg::GridId>}),
    {"%lanemask_eq", DataType::U32, emitLaneMask<1, false>, kFermi},
    {"%lanemask_le", DataType::U32, emitLaneMask<-2, true>, kFermi},
    {"%lanemask_lt", DataType::U32, emitLaneMask<-1, true>, kFermi},
    {"%lanemask_ge", DataType::U32, emitLaneMask<-1, false>, kFermi},
    {"%lanemask_gt", DataType::U32, emitLaneMask<-2, false>, kFermi},
    {"%clock", DataType::U32, emitClock<0>},
    {"%clock_hi", DataType::U32, emitClock<32>, {20, 50}},
    {"%clock64", DataType::U64, emitClock<0>, kFermi},
    {"%globaltimer", DataType::U64, emitTimer<0>, kTimer},
    {"%globaltimer_lo", DataType::U32, emitTimer<0>, kTimer},
    {"%globaltimer_hi", DataType::U32, emitTimer<32>, kTimer},
    {"%dynamic_smem_size", DataType::U32, emitField<Reg::DynamicSharedBytes>,
     kSizes},
    {"%total_smem_size", DataType::U32, emitTotalShared, kSizes},
    {"%aggr_smem_size", DataType::U32, emitAggregateShared, {90, 81}},
    numbered({"%envreg#", DataType::B32, emitEnvironment}, 0, 31),
    vectorOf("%clusterid", emitInClusters<ptx::kBlockIndex>, kClusters),
    vectorOf("%nclusterid", emitInClusters<ptx::kGridExtent>, kClusters),
    vectorOf("%cluster_ctaid", emitPlaceInCluster, kClusters),
    vectorOf("%cluster_nctaid", emitAxis<kClusterExtent>, kClusters),
    {"%cluster_ctarank", DataType::U32, emitField<Reg::ClusterRank>, kClusters},
    {"%cluster_nctarank", DataType::U32, emitClusterSize, kClusters},
    {"%is_explicit_cluster", DataType::Pred, emitField<Reg::IsExplicitCluster>,
     kClusters},
    // The manual leaves the performance counters' values undefined.
    numbered({"%pm#", DataType::U32, emitNumber<0>}, 0, 3),
    numbered({"%pm#", DataType::U32, emitNumber<0>, {20, 30}}, 4, 7),
    numbered({"%pm#_64", DataType::U64, emitNumber<0>, {50, 40}}, 0, 7),
    // All workers are equally near to all memory.
    {"%locality_domain_id", DataType::U32, emitNumber<0>, {100, 95}},
    {"%locality_domain_supplemental_sm",
     DataType::U32,
     emitNumber<0>,
     {100, 95}},
    // No graph is launched from the device.
    {"%current_graph_exec", DataType::U64, emitNumber<0>, {50, 80}},
    {"%reserved_smem_offset_begin", DataType::B32, emitReservedOffset,
     kReserved},
    {"%reserved_smem_offset_end", DataType::B32, emitReservedEnd, kReserved},
    {"%reserved_smem_offset_cap", DataType::B32, emitReservedSize, kReserved},
    numbered({"%reserved_smem_offset_#", DataType::B32, emitReservedOffset,
              kReserved},
             0, 1),
};

ArrayRef<SpecialRegister> ptxjit::getSpecialRegisters() {
  return kSpecialRegisters;
}
