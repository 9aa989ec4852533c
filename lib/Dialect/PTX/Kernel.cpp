//===- Kernel.cpp - A kernel's attributes ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Dialect/PTX/Kernel.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace ptxjit;
using ptx::Kernel;

int64_t Kernel::getNumber(StringRef name) const {
  auto attr = function->getAttrOfType<IntegerAttr>(name);
  return attr ? attr.getInt() : 0;
}

void Kernel::setNumber(StringRef name, int64_t number) {
  function->setAttr(name, Builder(function).getI64IntegerAttr(number));
}

void Kernel::requestRemarks() {
  function->setAttr(kRemarksAttr, UnitAttr::get(function->getContext()));
}

ptx::Gang Kernel::getGang() const {
  auto gang = getFact<GangAttr>(function);
  return {gang.getWidth(), gang.getChunk()};
}

void Kernel::setGang(Gang gang) {
  setFact<GangAttr>(function, gang.width, gang.chunk);
}

Kernel::Block Kernel::getBlock() const {
  auto block = getFact<BlockAttr>(function);
  return block ? Block{block.getX(), block.getY(), block.getZ()} : Block();
}

void Kernel::setBlock(Block block) {
  setFact<BlockAttr>(function, block[0], block[1], block[2]);
}

std::optional<unsigned> Kernel::getThreads() const {
  auto [x, y, z] = getBlock();
  unsigned threads = x * y * z;
  return threads ? std::optional(threads) : std::nullopt;
}

unsigned Kernel::getMaxGangs() const {
  return llvm::divideCeil(getThreads().value_or(abi::kMaxThreadsPerBlock),
                          getGang().width);
}

uint32_t Kernel::getWindowBytes(Space space) const {
  auto windows = getFact<WindowsAttr>(function);
  if (!windows)
    return 0;
  return space == Space::Const ? windows.getConstants() : windows.getParams();
}

ptx::KnownParam Kernel::getKnown(LoadOp load) const {
  auto known = getFact<KnownParamsAttr>(function);
  if (!known || !isParameterLoad(load) || load->getNumResults() != 1)
    return {};
  uint64_t offset = *getConstantIntValue(load.getAddress());
  if (offset % 4)
    return {};
  auto getEntry = [](ArrayRef<int32_t> list, uint64_t word, int32_t otherwise) {
    return word < list.size() ? list[word] : otherwise;
  };
  uint64_t word = offset / 4;
  int32_t low = getEntry(known.getValues(), word, -1);
  if (low < 0)
    return {uint32_t(getEntry(known.getMultiples(), word, 1)), std::nullopt};
  unsigned bits = load.getType(0).getIntOrFloatBitWidth();
  bool isWhole = bits == 32 ||
                 (bits == 64 && getEntry(known.getValues(), word + 1, -1) == 0);
  return {uint32_t(llvm::MinAlign(low, 1U << 31)),
          isWhole ? std::optional(low) : std::nullopt};
}

uint32_t Kernel::getLocalBytes() const { return getNumber(kLocalBytesAttr); }

void Kernel::setLocalBytes(uint32_t bytes) {
  setNumber(kLocalBytesAttr, bytes);
}

void Kernel::setFrameBytes(uint64_t bytes) {
  setNumber(kFrameBytesAttr, int64_t(bytes));
}

void Kernel::setResumePoints(ArrayRef<abi::ResumePoint> points) {
  setFact<ResumePointsAttr>(
      function, llvm::map_to_vector(points, [&](abi::ResumePoint point) {
        return ResumePointAttr::get(function.getContext(), point.wait,
                                    point.line);
      }));
}

bool Kernel::isResumable() const {
  auto resume = getFact<ResumePointsAttr>(function);
  return resume && llvm::none_of(resume.getPoints(), [](ResumePointAttr point) {
           return point.getWait() == abi::Wait::Direct;
         });
}

abi::KernelLayout Kernel::getLayout() const {
  abi::KernelLayout layout;
  layout.gangWidth = getGang().width;
  layout.localBytes =
      uint64_t(getLocalBytes()) * getMaxGangs() * layout.gangWidth;
  layout.frameBytes = getNumber(kFrameBytesAttr);
  if (auto resume = getFact<ResumePointsAttr>(function)) {
    for (ResumePointAttr point : resume.getPoints())
      layout.resumePoints.push_back({point.getWait(), point.getLine()});
    // The scheduler deals in warps, and leaves the rest of a wider gang idle.
    layout.gangWidth = std::min(layout.gangWidth, abi::kWarpSize);
  }
  return layout;
}

unsigned ptx::getLine(Location loc) {
  auto position = loc->findInstanceOf<FileLineColLoc>();
  return position ? position.getLine() : 0;
}

static bool isFixedLoad(Operation *op, ptx::Space space) {
  auto load = dyn_cast<ptx::LoadOp>(op);
  return load && load.getSpace() == space &&
         matchPattern(load.getAddress(), m_Constant());
}

bool ptx::isParameterLoad(Operation *op) {
  return isFixedLoad(op, Space::Param);
}

bool ptx::needsNoMask(Operation *op) {
  if (auto load = dyn_cast<LoadOp>(op))
    return load.getSpace() == Space::Frame || isParameterLoad(op) ||
           isFixedLoad(op, Space::Const);
  return isMemoryEffectFree(op);
}
