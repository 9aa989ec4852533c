//===- Memory.cpp - Moves, loads, stores and addresses --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Memory.h"
#include "Frontend/Import/KernelImporter.h"
#include "Frontend/Syntax/Diagnostics.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

using namespace mlir;
using namespace ptxjit;

ptx::Ordering ptxjit::getOrdering(Emitter &e, ptx::Ordering otherwise) {
  if (e.has("volatile"))
    return ptx::Ordering::Relaxed;
  if (e.has("sc"))
    return ptx::Ordering::SeqCst;
  return e.findEnumerator<ptx::Ordering>().value_or(otherwise);
}

static void emitMove(Emitter &e) { e.writeVector('d', e.readVector('a')); }

static void emitPack(Emitter &e) { e.write('d', e.pack(e.readVector('a'))); }

static void emitUnpack(Emitter &e) {
  e.writeVector('d', e.unpack(e.read('a'), e.operand('d').type.bits()));
}

static void emitLoad(Emitter &e) {
  auto [space, address] = e.address('a');
  SmallVector<Type> types(e.opcode().vectorLength, e.getType(e.type()));
  auto load = ptx::LoadOp::create(
      e, types, space, getOrdering(e, ptx::Ordering::Weak), address, e.guard());
  e.writeVector('d', load.getValues());
}

static bool skipsElements(const ast::Operand &operand) {
  return operand.is(ast::Operand::Kind::Sink) ||
         (operand.is(ast::Operand::Kind::Vector) &&
          llvm::any_of(operand.elements, skipsElements));
}

static void emitStore(Emitter &e) {
  auto [space, address] = e.address('a');
  ptx::Ordering ordering = getOrdering(e, ptx::Ordering::Weak);
  if (!skipsElements(e.operand('b'))) {
    ptx::StoreOp::create(e, space, ordering, address, e.readVector('b'),
                         e.guard());
    return;
  }
  for (auto [index, element] : llvm::enumerate(e.operand('b').elements))
    if (!element.is(ast::Operand::Kind::Sink))
      ptx::StoreOp::create(e, space, ordering,
                           e.add(address, index * e.type().bytes()),
                           e.read(element), e.guard());
}

static constexpr int64_t kClearedBytes = 8;
static constexpr int64_t kMaxClearedBytes = 1 << 24;

static void emitClear(Emitter &e) {
  auto [space, start] = e.address('a');
  Value size = e.resize(e.read('n'), 32);
  Block *exit = e.addBlock(), *body = e.addBlock(),
        *header = e.addBlock(size.getType());
  cf::BranchOp::create(e, header, e.i32(0));
  e.continueIn(header);
  Value offset = header->getArgument(0);
  cf::CondBranchOp::create(e, e.less(offset, size, /*isSigned=*/false), body,
                           exit);
  e.continueIn(body);
  e.store(space, e.add(start, e.resize(offset, Emitter::widthOf(start))),
          e.i64(0));
  cf::BranchOp::create(e, header, e.add(offset, kClearedBytes));
  e.continueIn(exit);
}

static std::string checkClear(const ast::Instruction &instruction,
                              const ast::Module &module) {
  if (isConstantOutside<'n', 0, kMaxClearedBytes, kClearedBytes>(instruction,
                                                                 module))
    return "the size must be a multiple of " + std::to_string(kClearedBytes) +
           ", up to " + std::to_string(kMaxClearedBytes);
  return instruction.findConstant('z') == 0 ? "" : "the value must be 0";
}

static unsigned countBits(const ast::Opcode &opcode) {
  return opcode.type().bits() * opcode.vectorLength;
}

static constexpr unsigned kMaxBits = 256;

template <bool Wanted>
static bool isWidest(const ast::Instruction &instruction,
                     const ast::Module & /*module*/) {
  return (countBits(*instruction.opcode) >= kMaxBits) == Wanted;
}

static std::string checkAccess(const ast::Instruction &instruction,
                               const ast::Module & /*module*/) {
  const ast::Opcode &opcode = *instruction.opcode;
  if (countBits(opcode) > kMaxBits)
    return "an access has at most " + std::to_string(kMaxBits) + " bits";
  if (const ast::Operand *stored = instruction.find('b');
      stored && skipsElements(*stored) && countBits(opcode) < kMaxBits)
    return "only a store of " + std::to_string(kMaxBits) +
           " bits can leave out an element";
  if (opcode.has("L2::cache_hint") != !!instruction.find('c'))
    return kHintNeedsPolicy.str();
  const auto *variable = dyn_cast_if_present<ast::Variable>(
      instruction.find('a')->elements.front().symbol);
  if (opcode.mnemonic == "st" && variable &&
      variable->space == ast::Space::Param)
    return "the kernel's parameter " + quote(variable->name) +
           " cannot be written";
  return {};
}

static void emitToGeneric(Emitter &e) {
  ptx::Space space = e.space();
  if (const auto *variable =
          dyn_cast_if_present<ast::Variable>(e.operand('a').symbol))
    space = e.addressOf(*variable).space;
  e.write('d', e.toGeneric({space, e.toOffset(space, e.read('a'))}));
}

static void emitFromGeneric(Emitter &e) {
  Value address = e.read('a');
  if (ptx::Space space = e.space(); ptx::isWindowed(space))
    address = e.toProgramAddress(
        {space, ptx::FromGenericOp::create(e, space, address)});
  e.write('d', e.resize(address, 64));
}

static void emitIsSpace(Emitter &e) {
  Value address = e.resize(e.read('a'), 64);
  if (e.has("shared::cluster"))
    return e.write('p', e.isInCluster(address));
  Value isInside = ptx::InSpaceOp::create(e, e.space(), address);
  if (e.has("global") && e.kernel().scope().usesCluster)
    isInside = e.bitAnd(isInside, e.bitNot(e.isInCluster(address)));
  e.write('p', isInside);
}

static void emitZero(Emitter &e) {
  e.write('d', e.constant(e.getIntegerType(e.operand('d').type.bits()), 0));
}

static void emitFence(Emitter &e) {
  ptx::Ordering ordering =
      getOrdering(e, e.mnemonic() == "membar" ? ptx::Ordering::SeqCst
                                              : ptx::Ordering::AcqRel);
  bool staysInBlock = e.has("cta") || e.has("cluster");
  ptx::FenceOp::create(e, staysInBlock ? ptx::Ordering::Relaxed : ordering);
}

/// Only the race check tells the proxies apart, and only in shared memory.
static void emitProxyFence(Emitter &e) {
  if (!e.has("global"))
    e.noteForRaces(abi::Probe::FenceProxy);
}

static void emitAlloca(Emitter &e) {
  constexpr int64_t kLeastAlignment = 8;
  int64_t alignment =
      std::max(e.hasOperand('b') ? e.operand('b').value : 0, kLeastAlignment);
  // A size that does not fit must still overflow the stack.
  Value size = e.resize(e.min(e.read('a'), INT32_MAX, /*isSigned=*/false), 32);
  e.write('d',
          e.resize(ptx::AllocaOp::create(e, size, alignment), e.type().bits()));
}

static std::string checkAlloca(const ast::Instruction &instruction,
                               const ast::Module & /*module*/) {
  constexpr int64_t kMaxAlignment = 1 << 23;
  const ast::Operand *alignment = instruction.find('b');
  if (alignment && (alignment->value < 0 || alignment->value > kMaxAlignment ||
                    llvm::popcount<uint64_t>(alignment->value) > 1))
    return "the alignment must be a power of two, up to " +
           std::to_string(kMaxAlignment);
  return {};
}

static void emitStackSave(Emitter &e) {
  e.write('d', e.resize(ptx::StackSaveOp::create(e), e.type().bits()));
}

static void emitStackRestore(Emitter &e) {
  ptx::StackRestoreOp::create(e, e.resize(e.read('a'), 32));
}

static constexpr ModifierSet kSets[] = {
    {"type", "b8|u8|s8|$bits|b128|$int|$float"},
    {"vec", "v2|v4|v8"},
    {"space", "global|$shared|local|const|param|param::entry"},
    {"view", "global|shared::cta|shared::cluster"},
    {"coherent", "global|$shared"},
    {"L1", "L1::evict_normal|L1::evict_unchanged|L1::evict_first|L1::evict_"
           "last|L1::no_allocate"},
    {"L2",
     "L2::evict_normal|L2::evict_first|L2::evict_last|L2::evict_unchanged"},
    {"size", "L2::64B|L2::128B|L2::256B"},
};

static constexpr Row access(llvm::StringLiteral syntax,
                            void (*emit)(Emitter &)) {
  return {syntax, emit, Guarding::Blend, checkAccess};
}

static constexpr Row kRows[] = {
    {"mov.pred d, {!}a:T0&", emitMove},
    {"mov{.v2|v4}.$bits|b128|$int|$float d:T0*v, a:T0*v&", emitMove},
    {"mov.$bits|b128 d, a:T0/2&", emitPack},
    {"mov.b32|b64|b128 d, a:T0/4&", emitPack},
    {"mov.$bits|b128 d:T0/2, a", emitUnpack},
    {"mov.b32|b64|b128 d:T0/4, a", emitUnpack},
    access("ld{.weak}{.$space|param::func}{.ca|cg|cs|lu|cv|$L1}{.$L2}{.L2::"
           "cache_hint}{.$size}{.$vec}.$type d:T0+*v, [a]{, c:u64}",
           emitLoad),
    access("ld.global.nc{.ca|cg|cs|$L1}{.$L2}{.L2::cache_hint}{.$size}{.$vec}.$"
           "type d:T0+*v, [a]{, c:u64} @sm_32 @3.1",
           emitLoad),
    access("ld.volatile{.$coherent|local}{.$size}{.$vec}.$type d:T0+*v, [a]",
           emitLoad),
    access("ld.relaxed|acquire.$scope{.$coherent}{.$L1}{.$L2}{.L2::cache_hint}{"
           ".$size}{.$vec}.$type d:T0+*v, [a]{, c:u64} @sm_70 @6.0",
           emitLoad),
    access("ld.proxy::readonly{.global}{.$vec}.$type d:T0+*v, [a] @sm_90 @9.4",
           emitLoad),
    access("ld.mmio.relaxed|acquire.sys{.global}.$type d:T0+, [a] @sm_70 @8.2",
           emitLoad),
    access("ldu{.global}{.v2|v4}.$type d:T0+*v, [a] @sm_20 @2.0", emitLoad),
    access("st{.weak}{.$coherent|local|param|param::func}{.wb|cg|cs|wt|$L1}{.$"
           "L2}{.L2::cache_hint}{.$vec}.$type [a], b:T0+*v?{, c:u64}",
           emitStore),
    access("st.volatile{.$coherent|local}{.$vec}.$type [a], b:T0+*v?",
           emitStore),
    access("st.relaxed|release.$scope{.$coherent}{.$L1}{.$L2}{.L2::cache_hint}{"
           ".$vec}.$type [a], b:T0+*v?{, c:u64} @sm_70 @6.0",
           emitStore),
    access("st.mmio.relaxed|release.sys{.global}.$type [a], b:T0+ @sm_70 @8.2",
           emitStore),
    {"st.bulk{.weak}{.shared::cta} [a], n:u64, z:imm @sm_100 @8.6", emitClear,
     Guarding::Branch, checkClear},
    {"st.bulk{.weak}{.shared::cta} [a], n:u32, z:imm @sm_100 @9.0", emitClear,
     Guarding::Branch, checkClear},
    {"cvta.$space.u64 d, a:T0& @sm_20 @2.0", emitToGeneric},
    {"cvta.to.$space.u64 d, a @sm_20 @2.0", emitFromGeneric},
    {"isspacep.$space p, a:u64 @sm_20 @2.0", emitIsSpace},
    {"isspacep.$space p, a:u32 @sm_20 @2.0", emitIsSpace},
    {"fence{.sc|acq_rel|acquire|release}.$scope @sm_70 @6.0", emitFence,
     Guarding::Branch},
    {"membar.cta|gl|sys", emitFence, Guarding::Branch},
    {"alloca{.local}.u32|u64 d, a{, b:imm} @sm_52 @7.3", emitAlloca,
     Guarding::Branch, checkAlloca},
    {"stacksave.u32|u64 d @sm_52 @7.3", emitStackSave},
    {"stackrestore.u32|u64 a @sm_52 @7.3", emitStackRestore, Guarding::Branch},
    // There is one view of memory, and its caches take no advice.
    {"membar.proxy.alias @sm_60 @7.5", emitNothing},
    {"fence.proxy.alias @sm_70 @7.5", emitNothing},
    {"fence.proxy.alias.acquire|release.sys @sm_90 @9.4", emitNothing},
    {"fence.alias.sync_restrict::read.release.sys @sm_90 @9.5", emitNothing},
    {"fence.proxy.async{.$view} @sm_90 @8.0", emitProxyFence},
    {"fence.proxy.async::generic.acquire.sync_restrict::shared::cluster."
     "cluster @sm_90 @8.6",
     emitProxyFence},
    {"fence.proxy.async::generic.release.sync_restrict::shared::cta.cluster "
     "@sm_90 @8.6",
     emitProxyFence},
    {"fence.proxy.async::generic.release.sync_restrict::shared::cluster::read."
     "cta|cluster @sm_90 @9.4",
     emitNothing},
    {"prefetch{.global|local}.L1|L2|L2::evict_last|L2::evict_normal [a] @sm_20 "
     "@2.0",
     emitNothing},
    {"prefetch{.global}.L1::32B.valid_addr [a] @sm_90 @9.4", emitNothing},
    {"prefetchu.L1 [a] @sm_20 @2.0", emitNothing},
    {"applypriority{.global}.L2::evict_normal [a], b:imm @sm_80 @7.4",
     emitNothing},
    {"discard{.global}.L2 [a], b:imm @sm_80 @7.4", emitNothing},
    {"createpolicy.fractional.$L2{.$L2}.b64 d{, a:f32} @sm_80 @7.4", emitZero},
    {"createpolicy.range{.global}.$L2{.$L2}.b64 d, [a], b:b32, c:b32 @sm_80 "
     "@7.4",
     emitZero},
    {"createpolicy.cvt.L2.b64 d:u64, a:u64 @sm_80 @7.4", emitMove},
};

static constexpr LooseSpelling kLooseSpellings[] = {
    {"membar.proxy.async{.$view}", "fence.proxy.async{.$view}"},
    {"fence|membar.proxy...", "fence|membar.proxy.alias"},
};

static bool keepsSecondPart(const ast::Instruction &instruction,
                            const ast::Module & /*module*/) {
  const ast::Opcode &opcode = *instruction.opcode;
  auto isPriority = [](ast::Opcode::Modifier modifier) {
    return modifier.set == "L2";
  };
  // The type comes last, and the second priority in front of it.
  return llvm::count_if(opcode.modifiers, isPriority) == 2 &&
         llvm::is_contained<StringRef>({"L2::evict_normal", "L2::evict_last"},
                                       opcode.modifiers.end()[-2].word);
}

static constexpr Rule kRules[] = {
    {"ld|st.ca|cg|cs|lu|cv|wb|wt @sm_20 @2.0"},
    {"ld|st.$L1 @sm_70 @7.4"},
    {"ld|st.v4|v8 @sm_100 @8.8", "", isWidest<true>},
    {"ld|st.volatile.local @9.1"},
    {"ld|st.mmio.acquire|release @sm_75 @9.3"},
    {"st.param|param::func @sm_20 @2.0"},
    {".param::entry|param::func @8.3"},
    {"cvta|isspacep.const @3.1"},
    {"cvta|isspacep.param|param::entry @sm_70 @7.7"},
    {"membar.sys @sm_20 @2.0"},
    {"prefetch.$L2 @sm_80 @7.4"},
    {".$L1|$L2|$size.$window", "a cache hint is for global memory"},
    {"ld|st.$L2", "an L2 priority is for an access of 256 bits",
     isWidest<false>},
    {"ld|st.L2::evict_unchanged", "that priority is only for 'createpolicy'"},
    {"ld|st.v4|v8.$window", "an access of 256 bits is for global memory",
     isWidest<true>},
    {"mov|ldu.v4", "it has at most 128 bits", isWidest<true>},
    {".v2.b128", "there are no vectors of .b128"},
    {"alloca.local", "leave out '.local'"},
    {"alloca", "the alignment cannot be 0",
     isConstantOutside<'b', 1, UINT32_MAX>},
    {"applypriority|discard", "the size must be 128",
     isConstantOutside<'b', 128, 128>},
    {"createpolicy",
     "the second priority must be 'evict_first' or 'evict_unchanged'",
     keepsSecondPart},
    {"createpolicy.fractional", "the fraction must be above 0, and at most 1",
     isConstantOutside<'a', 1, std::bit_cast<uint32_t>(1.0F)>},
};

constexpr Family ptxjit::kMemoryFamily = {"Data movement", kRows, kSets, kRules,
                                          kLooseSpellings};
