//===- Copy.cpp - Copies to shared memory ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A lane's bytes move as one scalar access. That beats a gather and a scatter
// for each of their words, and never takes them apart.
//
//===----------------------------------------------------------------------===//

#include "Conversion/Lanes/Outline.h"
#include "Lowering.h"

using namespace mlir;
using namespace ptxjit;

namespace {
/// The arguments of the function that copies. The last three point to arrays.
enum Argument : uint8_t { kWindow, kLanes, kTargets, kSources, kAvailable };
} // namespace

static void buildCopy(GangBuilder &b, ValueRange arguments, int64_t size) {
  GangBuilder::LaneArray targets{arguments[kTargets], b.getI32Type()},
      sources{arguments[kSources], b.pointerType()},
      available{arguments[kAvailable], b.getI32Type()};
  auto targetOf = [&](Value lane) {
    return b.advance(arguments[kWindow], b.read(targets, lane), 1);
  };
  auto sourceOf = [&](Value lane) {
    return b.read(b.advance(sources.pointer, lane, sizeof(uint64_t)),
                  sources.element);
  };
  Type bytes = VectorType::get(size, b.getI8Type());
  auto copyWhole = [&](Value lane) {
    b.write(targetOf(lane), b.read(sourceOf(lane), bytes));
  };
  auto copyPart = [&](Value lane) {
    Value target = targetOf(lane), source = sourceOf(lane);
    b.write(target, b.zero(bytes));
    Value wanted = b.sub(b.shl(b.i32(1), b.read(available, lane)), 1);
    b.forEachLane(wanted, [&](Value byte) {
      b.write(b.advance(target, byte, 1),
              b.read(b.advance(source, byte, 1), b.getI8Type()));
    });
  };

  Parts hasAll = b.reload(available);
  for (Value &part : hasAll)
    part = b.compare(GangBuilder::Predicate::uge, part, size);
  Value whole = b.laneBits(hasAll);
  Value wholeLanes = b.bitAnd(arguments[kLanes], whole);
  auto copyAll = [&] {
    // Tiles mostly move along their rows, and a row's lanes share a line.
    int64_t lanesPerLine = abi::kCacheLine / size;
    for (int64_t lane = 0; lane < b.gang.width; lane += lanesPerLine)
      LLVM::Prefetch::create(b,
                             b.advance(sourceOf(b.i64(lane)), abi::kCacheLine),
                             /*rw=*/0, /*hint=*/2, /*cache=*/1);
    b.forEachLane(b.constant(whole.getType(), -1), copyWhole);
    return GangBuilder::Values();
  };
  b.choosePath(b.eq(wholeLanes, -1), copyAll, [&] {
    b.forEachLane(wholeLanes, copyWhole);
    b.forEachLane(b.bitAnd(arguments[kLanes], b.bitNot(whole)), copyPart);
    return GangBuilder::Values();
  });
}

void ptxjit::lowerCopy(Lowering &lowering, ptx::CopyOp op) {
  GangBuilder &b = lowering.b;
  LaneValues &values = lowering.values;
  SmallVector<Value> arguments{b.windowPointer(ptx::Space::Shared),
                               values.laneBits(op)};
  for (Value operand : {op.getTarget(), op.getSource(), op.getAvailable()})
    arguments.push_back(b.spill(values.vectors(operand)).pointer);
  callOutlined(b, "copy." + Twine(op.getSize()), arguments,
               [&](GangBuilder &inner, ValueRange parameters) {
                 buildCopy(inner, parameters, op.getSize());
               });
}
