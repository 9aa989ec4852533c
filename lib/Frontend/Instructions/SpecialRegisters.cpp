//===- SpecialRegisters.cpp - Special registers ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A block is its own cluster.
//
//===----------------------------------------------------------------------===//

#include "../SpecialRegisters.h"
#include "../Emitter.h"
#include "../KernelImporter.h"

#include "ptxjit/Dialect/PTX/KernelABI.h"

using namespace mlir;
using namespace ptxjit;
using Reg = ptx::SpecialRegister;

template <Reg First>
static Value emitField(Emitter &e, unsigned component) {
  if (component == 3)
    return e.i32(0);
  return ptx::SpecialRegisterOp::create(
      e, static_cast<Reg>(static_cast<unsigned>(First) + component));
}

template <int Number>
static Value emitNumber(Emitter &e, unsigned component) {
  return e.i32(component == 3 ? 0 : Number);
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
  return readTime(e, "clock", Shift);
}

template <unsigned Shift>
static Value emitTimer(Emitter &e, unsigned /*component*/) {
  return readTime(e, "globaltimer", Shift);
}

static Value emitEnvironment(Emitter &e, unsigned number) {
  return number == 1 || number == 2
             ? emitField<Reg::WorkspaceHigh>(e, number - 1)
             : e.i32(0);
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

static constexpr bool kVector = true;
static constexpr int kWarpsPerMultiprocessor = 64;

static constexpr SpecialRegister kSpecialRegisters[] = {
    {"%tid", DataType::U32, emitField<Reg::TidX>, kVector},
    {"%ntid", DataType::U32, emitField<Reg::NtidX>, kVector},
    {"%ctaid", DataType::U32, emitField<Reg::CtaidX>, kVector},
    {"%nctaid", DataType::U32, emitField<Reg::NctaidX>, kVector},
    {"%laneid", DataType::U32, emitLane},
    {"%warpid", DataType::U32, emitWarp},
    {"%nwarpid", DataType::U32, emitNumber<kWarpsPerMultiprocessor>},
    {"%smid", DataType::U32, emitField<Reg::Worker>},
    {"%nsmid", DataType::U32, emitField<Reg::Workers>},
    {"%gridid", DataType::U64, emitField<Reg::GridId>},
    {"%lanemask_eq", DataType::U32, emitLaneMask<1, false>},
    {"%lanemask_le", DataType::U32, emitLaneMask<-2, true>},
    {"%lanemask_lt", DataType::U32, emitLaneMask<-1, true>},
    {"%lanemask_ge", DataType::U32, emitLaneMask<-1, false>},
    {"%lanemask_gt", DataType::U32, emitLaneMask<-2, false>},
    {"%clock", DataType::U32, emitClock<0>},
    {"%clock_hi", DataType::U32, emitClock<32>},
    {"%clock64", DataType::U64, emitClock<0>},
    {"%globaltimer", DataType::U64, emitTimer<0>},
    {"%globaltimer_lo", DataType::U32, emitTimer<0>},
    {"%globaltimer_hi", DataType::U32, emitTimer<32>},
    {"%dynamic_smem_size", DataType::U32, emitField<Reg::DynamicSharedBytes>},
    {"%total_smem_size", DataType::U32, emitTotalShared},
    {"%aggr_smem_size", DataType::U32, emitAggregateShared},
    {"%envreg#", DataType::B32, emitEnvironment, !kVector, 32},
    {"%clusterid", DataType::U32, emitField<Reg::CtaidX>, kVector},
    {"%nclusterid", DataType::U32, emitField<Reg::NctaidX>, kVector},
    {"%cluster_ctaid", DataType::U32, emitNumber<0>, kVector},
    {"%cluster_nctaid", DataType::U32, emitNumber<1>, kVector},
    {"%cluster_ctarank", DataType::U32, emitNumber<0>},
    {"%cluster_nctarank", DataType::U32, emitNumber<1>},
    {"%is_explicit_cluster", DataType::Pred, emitNumber<0>},
    // The manual leaves the performance counters' values undefined.
    {"%pm#", DataType::U32, emitNumber<0>, !kVector, 8},
    {"%pm#_64", DataType::U64, emitNumber<0>, !kVector, 8},
    // No graph is launched from the device.
    {"%current_graph_exec", DataType::U64, emitNumber<0>},
    {"%reserved_smem_offset_begin", DataType::B32, emitReservedOffset},
    {"%reserved_smem_offset_end", DataType::B32, emitReservedEnd},
    {"%reserved_smem_offset_cap", DataType::B32, emitReservedSize},
    {"%reserved_smem_offset_#", DataType::B32, emitReservedOffset, !kVector, 2},
};

ArrayRef<SpecialRegister> ptxjit::getSpecialRegisters() {
  return kSpecialRegisters;
}
