//===- TensorMap.cpp - Tensor maps that a kernel makes --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/ABI/TensorMap.h"
#include "Memory.h"

using namespace mlir;
using namespace ptxjit;
using abi::TensorMap;

namespace {
struct Field {
  llvm::StringLiteral name;
  /// Of the first element, if it has one for each axis.
  unsigned offset, bytes;
  /// Whether the map keeps it less one.
  bool isCount = false;
  /// For a choice, the last that there is.
  unsigned last = 0;
};
} // namespace

static constexpr Field kFields[] = {
    {"global_address", offsetof(TensorMap, address), 8},
    {"rank", offsetof(TensorMap, lastAxis), 1},
    {"box_dim", offsetof(TensorMap, lastInBox), 1, true},
    {"global_dim", offsetof(TensorMap, lastIndex), 4, true},
    {"global_stride", offsetof(TensorMap, strides), 8},
    {"element_stride", offsetof(TensorMap, skips), 1, true},
    {"elemtype", offsetof(TensorMap, type), 1, false, 15},
    {"interleave_layout", offsetof(TensorMap, interleave), 1, false, 2},
    {"swizzle_mode", offsetof(TensorMap, swizzle), 1, false, 4},
    {"swizzle_atomicity", offsetof(TensorMap, atomicity), 1, false, 3},
    {"fill_mode", offsetof(TensorMap, fillsWithNaN), 1, false, 1},
};

static const Field &getField(const ast::Opcode &opcode) {
  return *llvm::find_if(
      kFields, [&](const Field &field) { return opcode.has(field.name); });
}

static void emitReplace(Emitter &e) {
  const Field &field = getField(e.opcode());
  auto [space, address] = e.address('a');
  e.noteForRaces(abi::Probe::ChangeMap, Emitter::Address{space, address});
  int64_t axis = e.hasOperand('i') ? e.operand('i').value : 0;
  ptx::StoreOp::create(
      e, space, ptx::Ordering::Weak,
      e.add(address, field.offset + (axis * field.bytes)),
      e.resize(e.sub(e.read('b'), int{field.isCount}), 8 * field.bytes),
      e.guard());
}

static std::string checkReplace(const ast::Instruction &instruction,
                                const ast::Module & /*module*/) {
  if (instruction.findConstant('i').value_or(0) >= TensorMap::kMaxRank)
    return "the dimensions are numbered from 0 to " +
           std::to_string(TensorMap::kMaxRank - 1);
  unsigned last = getField(*instruction.opcode).last;
  if (last && instruction.findConstant('b') > last)
    return "the value must be from 0 to " + std::to_string(last);
  return {};
}

/// The warp makes one copy together. Here each lane makes all of it, which
/// needs no particular lane to be there.
static void emitCopy(Emitter &e) {
  Value target = e.address('a', ptx::Space::Global).value;
  Value source = e.address('b', ptx::Space::Shared).value;
  ptx::WarpSyncOp::create(e, e.i32(-1), /*guard=*/nullptr);
  e.noteForRaces(abi::Probe::ChangeMap, target);
  for (size_t at = 0; at < sizeof(TensorMap); at += sizeof(uint64_t))
    e.store(ptx::Space::Global, e.add(target, at),
            e.load(ptx::Space::Shared, e.add(source, at), e.getI64Type()));
  ptx::FenceOp::create(e, ptx::Ordering::Release);
}

static void emitFence(Emitter &e) {
  if (e.hasOperand('a'))
    e.noteForRaces(abi::Probe::AcquireMap, e.address('a'));
  ptx::FenceOp::create(e, getOrdering(e, ptx::Ordering::AcqRel));
}

static constexpr ModifierSet kSets[] = {
    {"space", "global|shared::cta"},
    {"count", "box_dim|global_dim|element_stride"},
    {"choice",
     "elemtype|interleave_layout|swizzle_mode|swizzle_atomicity|fill_mode"},
};

#define REPLACE(FIELD, REST)                                                   \
  {"tensormap.replace.tile." FIELD "{.$space}.b1024." REST " @sm_90a @8.3",    \
   emitReplace, Guarding::Blend, checkReplace}

static constexpr Row kRows[] = {
    REPLACE("global_address", "b64 [a], b:b64"),
    REPLACE("rank", "b32 [a], b:b32"),
    REPLACE("$count", "b32 [a], i:imm, b:b32"),
    REPLACE("global_stride", "b64 [a], i:imm, b:b64"),
    REPLACE("$choice", "b32 [a], b:imm"),
    {"tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.$"
     "scope.sync.aligned [a], [b], n:imm @sm_90 @8.3",
     emitCopy, Guarding::Branch},
    {"fence.proxy.tensormap::generic.release.$scope @sm_90 @8.3", emitFence,
     Guarding::Branch},
    {"fence.proxy.tensormap::generic.acquire.$scope [a], n:imm @sm_90 @8.3",
     emitFence, Guarding::Branch},
    {"prefetch{.const|param}.tensormap [a] @sm_90 @8.0", emitNothing},
};

#undef REPLACE

static constexpr Rule kRules[] = {
    {"tensormap.swizzle_atomicity @sm_100a @8.6"},
    {"tensormap|fence", "the size must be 128",
     isConstantOutside<'n', sizeof(TensorMap), sizeof(TensorMap)>},
};

constexpr Family ptxjit::kTensorMapFamily = {"Tensor maps", kRows, kSets,
                                             kRules};
