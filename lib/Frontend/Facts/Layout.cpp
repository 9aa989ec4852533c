//===- Layout.cpp - Where variables and functions are ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Layout.h"
#include "Factors.h"
#include "Frontend/Syntax/Calls.h"
#include "Frontend/Syntax/Since.h"
#include "Inputs.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace ptxjit;
using ast::Space;
using ast::Variable;

// The limits of NVIDIA's assembler.
static constexpr uint64_t kMaxConstantBytes = 64 * 1024UL;
static constexpr uint64_t kMaxStaticSharedBytes = 48 * 1024UL;
static constexpr uint64_t kMaxSpecificSharedBytes = 227 * 1024UL;
static constexpr uint64_t kMaxParamBytes = 32764;
static constexpr uint64_t kMaxEarlyParamBytes = 4352;

static constexpr uint64_t kMaxGlobalBytes = uint64_t{1} << 46;
static constexpr uint64_t kMaxLocalBytes = uint64_t{1} << 30;
static constexpr uint64_t kDynamicSharedAlignment = 16;
/// CUDA promises this of every global variable, whatever it declares.
static constexpr uint64_t kGlobalAlignment = 256;
static constexpr uint64_t kReservedSharedBytes = 1024;
/// An indirect call becomes a direct one for each function that it fits.
static constexpr uint64_t kMaxIndirectTargets = 1 << 18;
/// Function addresses keep their low bits clear, as C++ member pointers need.
static constexpr uint32_t kFunctionAlignment = 8;

/// Takes room for `variable` at the end of `size` bytes, and returns its
/// offset.
static uint64_t allocate(uint64_t &size, const Variable &variable) {
  uint64_t offset = alignTo(size, variable.alignment);
  size = offset + variable.size;
  return offset;
}

/// An `.extern .shared` array of unknown size names the memory of the launch.
static bool isDynamicShared(const Variable &variable) {
  return variable.space == Space::Shared && !variable.defined &&
         variable.size == 0;
}

static SetVector<const ast::Symbol *> findReached(const ast::Function &kernel) {
  SetVector<const ast::Symbol *> reached;
  reached.insert(&kernel);
  for (size_t next = 0; next < reached.size(); ++next) {
    const ast::Symbol *symbol = reached[next];
    for (const ast::Symbol *used : symbol->uses) {
      const auto *function = dyn_cast<ast::Function>(used);
      // A table of addresses is data; `callTargets` has the calls through it.
      if (!function || (!function->isKernel && isa<ast::Function>(symbol)))
        reached.insert(used);
    }
  }
  return reached;
}

/// Any use of another block's memory needs one of these, if only to learn that
/// the block has started.
static bool involvesCluster(const ast::Instruction &instruction) {
  const ast::Opcode &opcode = *instruction.opcode;
  return opcode.mnemonic == "mapa" || opcode.mnemonic == "getctarank" ||
         (opcode.mnemonic == "barrier" && opcode.has("cluster")) ||
         (opcode.mnemonic == "cp" && opcode.has("multicast::cluster"));
}

static bool usesAsyncProxy(const ast::Instruction &instruction) {
  const ast::Opcode &opcode = *instruction.opcode;
  return opcode.mnemonic == "wgmma" ||
         (opcode.mnemonic == "cp" && opcode.has("bulk"));
}

KernelScope::KernelScope(const ast::Module &module, const ast::Function &kernel)
    : reached(findReached(kernel)) {
  SmallVector<const Variable *> shared;
  for (const ast::Symbol *symbol : reached) {
    const auto *variable = dyn_cast<Variable>(symbol);
    if (!variable) {
      const auto *function = cast<ast::Function>(symbol);
      if (function->usesReservedShared)
        reservedSharedBytes = kReservedSharedBytes;
      usesCluster |=
          function->readsClusterRank || any_of(function->body, involvesCluster);
    } else if (variable->space == Space::Shared) {
      shared.push_back(variable);
    } else if (is_contained({Space::Reg, Space::Local}, variable->space) &&
               module.symbols.lookup(variable->name) == variable) {
      threadVariables.push_back(variable);
    }
  }
  sort(shared, [](const Variable *a, const Variable *b) {
    return std::pair(a->text.data(), a->name) <
           std::pair(b->text.data(), b->name);
  });

  uint64_t dynamicAlignment = kDynamicSharedAlignment;
  for (const Variable *variable : shared) {
    if (isDynamicShared(*variable))
      dynamicAlignment =
          std::max<uint64_t>(dynamicAlignment, variable->alignment);
    else
      sharedOffsets[variable] = allocate(staticSharedBytes, *variable);
  }
  dynamicSharedOffset =
      alignTo(staticSharedBytes + reservedSharedBytes, dynamicAlignment);
  for (const Variable *variable : shared)
    sharedOffsets.try_emplace(variable, dynamicSharedOffset);
}

namespace {

class ModuleLayout {
public:
  ModuleLayout(ast::Module &module, Diagnostics &diagnostics, ModuleInfo &info)
      : module(module), diagnostics(diagnostics), info(info) {}

  ParseResult run();

private:
  ParseResult checkDefined(const ast::Symbol &user);
  ParseResult checkLimit(const ast::Symbol &symbol, StringRef what,
                         uint64_t bytes, uint64_t limit);
  ParseResult placeFunctions();
  void findCallTargets();
  ParseResult placeVariable(Variable &variable);
  void initialize(Variable &variable);
  ParseResult describeKernel(ast::Function &kernel);
  SegmentInfo &segmentOf(const Variable &variable) {
    return variable.space == Space::Global ? info.globals : info.constants;
  }

  ast::Module &module;
  Diagnostics &diagnostics;
  ModuleInfo &info;
};

} // namespace

static bool isInSegment(const Variable &variable) {
  return variable.defined &&
         (variable.space == Space::Global || variable.space == Space::Const);
}

static Segment segmentNameOf(const Variable &variable) {
  return variable.space == Space::Global ? Segment::Global : Segment::Const;
}

static bool isInRuntime(const ast::Function &function) {
  return findSystemCall(function) || findDeviceCall(function);
}

ParseResult ModuleLayout::checkDefined(const ast::Symbol &user) {
  for (const ast::Symbol *used : user.uses) {
    const auto *variable = dyn_cast<Variable>(used);
    if (used->defined || used->unsupported ||
        (variable ? variable->space == Space::Shared
                  : isInRuntime(*cast<ast::Function>(used))))
      continue;
    return diagnostics.error(used->text, quote(used->name) + " is used by " +
                                             quote(user.name) +
                                             ", but is not defined");
  }
  return success();
}

ParseResult ModuleLayout::checkLimit(const ast::Symbol &symbol, StringRef what,
                                     uint64_t bytes, uint64_t limit) {
  if (bytes <= limit)
    return success();
  return diagnostics.error(symbol.text, quote(symbol.name) + " brings " + what +
                                            " to " + Twine(bytes) +
                                            " bytes, but the limit is " +
                                            Twine(limit));
}

ParseResult ModuleLayout::placeFunctions() {
  for (ast::Function &function : module.functions)
    if (!function.defined && isSuppliedByCuda(function) &&
        !isInRuntime(function))
      function.unsupported =
          diagnostics.describeUnsupported(function.text, quote(function.name));
  uint32_t address = 0;
  for (ast::Function &function : module.functions) {
    if (checkDefined(function))
      return failure();
    ast::Function &target = function.aliasee ? *function.aliasee : function;
    if (target.aliasee)
      return diagnostics.error(function.text, quote(function.name) +
                                                  " is an alias of an alias");
    if (!function.addressTaken || target.address)
      continue;
    // All parses of a text must agree. Its names are over four bytes apart.
    address = module.isPartial ? (target.text.data() - module.source.data()) /
                                     4 * kFunctionAlignment
                               : address + kFunctionAlignment;
    target.address = address;
  }
  return success();
}

void ModuleLayout::findCallTargets() {
  StringMap<ast::Function *> byShape;
  for (ast::Function &function : module.functions) {
    for (uint32_t index : function.indirectCalls) {
      CallSite site = *CallSite::get(function.body[index]);
      ast::Function *&targets = byShape[site.describeShape()];
      if (!targets) {
        targets = &module.callTargets.emplace_back();
        targets->uses.insert_range(site.getPossibleTargets(module));
      }
      function.uses.insert(targets);
      function.indirectTargetCount += targets->uses.size();
    }
  }
}

ParseResult ModuleLayout::placeVariable(Variable &variable) {
  SegmentInfo &segment = segmentOf(variable);
  if (variable.space == Space::Global) {
    segment.size = alignTo(segment.size, kGlobalAlignment);
    segment.alignment = std::max(segment.alignment, kGlobalAlignment);
  }
  variable.offset = allocate(segment.size, variable);
  segment.alignment = std::max<uint64_t>(segment.alignment, variable.alignment);
  if (variable.referenceKind)
    info.references.push_back(
        {variable.name.str(), *variable.referenceKind, variable.offset});
  else if (module.symbols.lookup(variable.name) == &variable)
    info.variables.push_back({variable.name.str(), segmentNameOf(variable),
                              variable.offset, variable.size,
                              variable.managed});
  if (variable.space == Space::Global)
    return checkLimit(variable, "global memory", segment.size, kMaxGlobalBytes);
  return checkLimit(variable, "constant memory", segment.size,
                    kMaxConstantBytes);
}

void ModuleLayout::initialize(Variable &variable) {
  SegmentInfo &segment = segmentOf(variable);
  for (auto &[offset, bytes] : variable.data)
    segment.data.push_back({variable.offset + offset, std::move(bytes)});
  for (const ast::AddressInitializer &address : variable.addresses) {
    uint64_t offset = variable.offset + address.offset;
    const auto *target = dyn_cast<Variable>(address.symbol);
    uint64_t value =
        address.addend +
        (target ? target->offset
                : cast<ast::Function>(address.symbol)->resolve().address);
    if (target && (address.generic || target->space == Space::Global)) {
      segment.relocations.push_back(
          {offset, segmentNameOf(*target), static_cast<int64_t>(value),
           address.firstByte, address.byteCount, target->managed});
      continue;
    }
    std::vector<uint8_t> bytes;
    for (unsigned byte = 0; byte < address.byteCount; ++byte)
      bytes.push_back(value >> (8 * (address.firstByte + byte)));
    segment.data.push_back({offset, std::move(bytes)});
  }
}

static std::string spellType(const Variable &variable) {
  std::string text = variable.vectorLength > 1
                         ? ".v" + std::to_string(variable.vectorLength)
                         : "";
  text += "." + variable.type.name().str();
  if (variable.isArray && variable.size)
    text += "[" + std::to_string(variable.size / variable.elementSize()) + "]";
  return text;
}

ParseResult ModuleLayout::describeKernel(ast::Function &kernel) {
  KernelInfo &result = info.kernels.emplace_back();
  result.name = kernel.name;
  result.address = kernel.address;
  result.maxThreads = kernel.maxThreads;
  result.requiredThreads = kernel.requiredThreads;
  result.maxRegisters = kernel.maxRegisters;
  result.cluster = kernel.cluster;

  uint64_t paramBytes = 0;
  for (Variable *param : kernel.signature.params) {
    param->offset = allocate(paramBytes, *param);
    if (checkLimit(*param, "the parameters", paramBytes, kMaxParamBytes))
      return failure();
    if (paramBytes > kMaxEarlyParamBytes &&
        Since{70, 81}.require(param->text, module, diagnostics))
      return failure();
    result.params.push_back({param->name.str(), spellType(*param),
                             static_cast<uint32_t>(param->offset),
                             static_cast<uint32_t>(param->size)});
  }
  result.paramBytes = paramBytes;
  result.factorWords = findFactorWords(kernel);
  result.pointerWords = findPointerWords(kernel);

  KernelScope layout(module, kernel);
  result.usesCluster = layout.usesCluster;
  findInputs(layout.reached.getArrayRef(), result);
  uint64_t localBytes = 0;
  uint64_t privateBytes = 0;
  uint64_t indirectTargets = 0;
  for (const ast::Symbol *symbol : layout.reached) {
    if (!result.unsupported)
      result.unsupported = symbol->unsupported;
    if (const auto *function = dyn_cast<ast::Function>(symbol)) {
      result.instructionCount += function->body.size();
      result.usesGridBarrier |= function->usesGridBarrier;
      result.usesAsyncProxy |= any_of(function->body, usesAsyncProxy);
      result.callsIndirectly |= !function->indirectCalls.empty();
      result.callsDeviceRuntime |= findDeviceCall(*function).has_value();
      indirectTargets += function->indirectTargetCount;
    }
    const auto *variable = dyn_cast<Variable>(symbol);
    if (variable && variable->space == Space::Local)
      allocate(localBytes, *variable);
    if (variable && (variable->space == Space::Local ||
                     variable->space == Space::CallParam))
      allocate(privateBytes, *variable);
  }
  if (indirectTargets > kMaxIndirectTargets && !result.unsupported)
    result.unsupported = diagnostics.describeUnsupported(
        kernel.text, "a kernel whose indirect calls have more than " +
                         Twine(kMaxIndirectTargets) +
                         " possible targets in all");
  result.localBytes = localBytes;
  result.staticSharedBytes = layout.staticSharedBytes;
  result.dynamicSharedOffset = layout.dynamicSharedOffset;
  return failure(
      checkLimit(kernel, "local memory", privateBytes, kMaxLocalBytes) ||
      checkLimit(kernel, "static shared memory", layout.staticSharedBytes,
                 module.targetIsSpecific ? kMaxSpecificSharedBytes
                                         : kMaxStaticSharedBytes));
}

ParseResult ModuleLayout::run() {
  info.name = module.name;
  info.version = module.version;
  info.target = module.target;
  if (placeFunctions())
    return failure();
  findCallTargets();
  auto placed = make_filter_range(module.variables, isInSegment);
  if (any_of(placed, std::mem_fn(&Variable::managed))) {
    info.globals.size = sizeof(uint64_t);
    info.globals.relocations.push_back({.isManaged = true});
  }
  for (Variable &variable : placed)
    if (checkDefined(variable) || placeVariable(variable))
      return failure();
  for (Variable &variable : placed)
    initialize(variable);
  for (ast::Function &function : module.functions)
    if (function.isKernel && function.defined && describeKernel(function))
      return failure();
  return success();
}

ParseResult ptxjit::layOutModule(ast::Module &module, Diagnostics &diagnostics,
                                 ModuleInfo &info) {
  return ModuleLayout(module, diagnostics, info).run();
}
