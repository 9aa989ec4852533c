//===- DebugInfo.cpp - Lines and registers in DWARF -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The passes move and merge a line's ops, and carry values across barriers in
// many forms. So a debugger is shown none of that: it stops at an idle store
// behind each call of `step`, and reads the runtime's copy of the registers.
//
//===----------------------------------------------------------------------===//

#include "DebugInfo.h"
#include "ptxjit/ABI/Probe.h"
#include "ptxjit/Frontend/Listing.h"

#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"

#include <map>

using namespace llvm;
using namespace ptxjit;

namespace {

class Describer {
public:
  Describer(Function &kernel, const CompileRequest &request);

  /// Makes the place behind `step` one to stop at.
  void addStop(CallInst &step, const InstructionPlace &place);
  void finish() { builder.finalize(); }

private:
  DIFile *getFile(StringRef name) {
    return builder.createFile(name, directory);
  }
  DIType *getType(const RegisterInfo &info);
  void declareIndices();
  DILocalScope *getScope(std::string_view function);
  void declare(DILocalScope *scope, StringRef name, DIType *type,
               uint64_t offset);

  DIBuilder builder;
  SmallString<128> directory;
  DIFile *file;
  DISubprogram *subprogram;
  /// Points to the running thread's `abi::DebugState`.
  AllocaInst *state;
  std::vector<RegisterInfo> registers;
  std::map<std::string_view, DILocalScope *> scopes;
};

} // namespace

Describer::Describer(Function &kernel, const CompileRequest &request)
    : builder(*kernel.getParent()), registers(listRegisters(request.module)) {
  std::ignore = sys::fs::current_path(directory);
  file = getFile(request.module.info.name);
  builder.createCompileUnit(dwarf::DW_LANG_C, file, "ptx-jit",
                            /*isOptimized=*/false, /*Flags=*/"", /*RV=*/0);
  subprogram = builder.createFunction(
      file, request.kernel.name, /*LinkageName=*/"", file, /*LineNo=*/0,
      builder.createSubroutineType(builder.getOrCreateTypeArray({})),
      /*ScopeLine=*/0, DINode::FlagZero, DISubprogram::SPFlagDefinition);
  kernel.setSubprogram(subprogram);
  kernel.setUWTableKind(UWTableKind::Default);
  IRBuilder<> b(&kernel.front().front());
  state = b.CreateAlloca(b.getInt64Ty());
  declareIndices();
}

void Describer::declare(DILocalScope *scope, StringRef name, DIType *type,
                        uint64_t offset) {
  uint64_t path[] = {dwarf::DW_OP_deref, dwarf::DW_OP_plus_uconst, offset};
  builder.insertDeclare(state,
                        builder.createAutoVariable(scope, name, file,
                                                   /*LineNo=*/0, type,
                                                   /*AlwaysPreserve=*/true),
                        builder.createExpression(path),
                        DILocation::get(state->getContext(), 0, 0, scope),
                        std::next(state->getIterator()));
}

void Describer::declareIndices() {
  DIType *word = builder.createBasicType("u32", 32, dwarf::DW_ATE_unsigned);
  SmallVector<Metadata *> fields;
  for (StringRef name : {"x", "y", "z"})
    fields.push_back(builder.createMemberType(
        file, name, file, /*LineNo=*/0, 32, /*AlignInBits=*/0,
        32 * fields.size(), DINode::FlagZero, word));
  DIType *type = builder.createStructType(
      file, "uint3", file, /*LineNumber=*/0, 3 * 32, /*AlignInBits=*/0,
      DINode::FlagZero, /*DerivedFrom=*/nullptr,
      builder.getOrCreateArray(fields));
  declare(subprogram, "threadIdx", type, offsetof(abi::DebugState, threadIdx));
  declare(subprogram, "blockIdx", type, offsetof(abi::DebugState, blockIdx));
}

DIType *Describer::getType(const RegisterInfo &info) {
  using Kind = RegisterInfo::Kind;
  unsigned bits = std::min(info.bits, 64U);
  auto sized = [&](char prefix, unsigned encoding) {
    return builder.createBasicType(prefix + std::to_string(bits), bits,
                                   encoding);
  };
  if (info.kind == Kind::Predicate)
    return builder.createBasicType("pred", 8, dwarf::DW_ATE_boolean);
  if (info.kind == Kind::Float)
    return sized('f', dwarf::DW_ATE_float);
  return info.kind == Kind::Signed ? sized('s', dwarf::DW_ATE_signed)
                                   : sized('u', dwarf::DW_ATE_unsigned);
}

/// Each PTX function is a block of the kernel, with its own registers.
DILocalScope *Describer::getScope(std::string_view function) {
  DILocalScope *&scope = scopes[function];
  if (scope)
    return scope;
  scope = builder.createLexicalBlock(subprogram, file, /*Line=*/0, /*Col=*/0);
  for (auto [index, info] : enumerate(registers))
    if (info.function == function)
      declare(scope, info.name, getType(info),
              sizeof(abi::DebugState) + index * sizeof(uint64_t));
  return scope;
}

void Describer::addStop(CallInst &step, const InstructionPlace &place) {
  DILocalScope *scope = getScope(place.function);
  if (place.sourceLine)
    scope = builder.createLexicalBlockFile(scope, getFile(place.sourceFile));
  // The first store takes effect, and the second is the line's only code.
  IRBuilder<> b(step.getNextNode());
  b.CreateStore(&step, state, /*isVolatile=*/true);
  b.SetCurrentDebugLocation(DILocation::get(
      b.getContext(), place.sourceLine ? place.sourceLine : place.line,
      /*Column=*/0, scope));
  b.CreateStore(&step, state, /*isVolatile=*/true);
}

void ptxjit::describeForDebugger(Function &kernel,
                                 const CompileRequest &request) {
  Module &module = *kernel.getParent();
  std::vector<std::pair<CallInst *, unsigned>> steps;
  if (Function *step = module.getFunction(
          std::string(abi::kHostFunctionPrefix) + abi::kStepFunction))
    for (User *user : step->users())
      if (auto *call = cast<CallInst>(user); call->getDebugLoc())
        steps.emplace_back(call, call->getDebugLoc().getLine());
  StripDebugInfo(module);

  DenseMap<unsigned, InstructionPlace> places;
  for (const InstructionPlace &place : listInstructions(request.module))
    places.try_emplace(place.line, place);
  Describer describer(kernel, request);
  for (auto [call, line] : steps)
    describer.addStop(*call, places.lookup(line));
  describer.finish();
}

unsigned ptxjit::readLine(StringRef object, size_t textBytes, size_t offset) {
  auto file = expectedToOptional(
      object::ObjectFile::createObjectFile({object, "kernel"}));
  if (!file)
    return 0;
  for (object::SectionRef section : (*file)->sections())
    if (section.isText() && section.getSize() == textBytes)
      if (auto place = DWARFContext::create(**file)->getLineInfoForAddress(
              {offset, section.getIndex()}))
        return place->Line;
  return 0;
}
