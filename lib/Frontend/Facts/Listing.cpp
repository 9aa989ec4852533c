//===- Listing.cpp - A module's instructions and registers ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Frontend/Listing.h"
#include "Frontend/Syntax/AST.h"
#include "ptxjit/Frontend/Parse.h"

#include "llvm/Support/FormatVariadic.h"

using namespace ptxjit;

/// The name of the file of `source`, or null if that is no line of a known one.
static const std::string *findFile(const ast::Module &module,
                                   const ast::SourcePlace *source) {
  if (!source || !source->position.line)
    return nullptr;
  auto file = module.files.find(source->file);
  return file == module.files.end() ? nullptr : &file->second;
}

static InstructionPlace locate(const ast::Module &module,
                               const ast::Function &function,
                               const ast::Instruction &instruction) {
  InstructionPlace place;
  place.line = instruction.position.line;
  place.function = function.name;
  if (const std::string *file = findFile(module, instruction.source)) {
    place.sourceFile = *file;
    place.sourceLine = instruction.source->position.line;
  }
  return place;
}

std::vector<InstructionPlace>
ptxjit::listInstructions(const ParsedModule &module) {
  std::vector<InstructionPlace> places;
  for (const ast::Function &function : module.syntax->functions)
    for (const ast::Instruction &instruction : function.body)
      places.push_back(locate(*module.syntax, function, instruction));
  return places;
}

std::vector<SourceLink> ptxjit::listSourceLinks(const ParsedModule &module) {
  std::vector<SourceLink> links;
  for (const ast::Function &function : module.syntax->functions)
    for (const ast::Instruction &instruction : function.body)
      for (const auto *source = instruction.source; source;
           source = source->caller)
        if (const std::string *file = findFile(*module.syntax, source))
          links.push_back({instruction.position.line, *file,
                           source->position.line, source->caller != nullptr});
  return links;
}

/// Libraries nest deeply, so only calls from another file are named.
static std::string describeSource(const ast::Module &module,
                                  const ast::SourcePlace *source) {
  std::string text;
  for (const std::string *last = nullptr; source; source = source->caller) {
    const std::string *file = findFile(module, source);
    if (file && std::exchange(last, file) != file)
      text += llvm::formatv("{0}{1}:{2}", text.empty() ? "" : ", inlined at ",
                            *file, source->position.line);
  }
  return text;
}

std::string ptxjit::describeLine(const ParsedModule &module, uint32_t line) {
  std::string text = llvm::formatv("{0}:{1}", module.info.name, line);
  for (const ast::Function &function : module.syntax->functions) {
    for (const ast::Instruction &instruction : function.body) {
      if (instruction.position.line != line)
        continue;
      std::string source = describeSource(*module.syntax, instruction.source);
      if (!source.empty())
        return llvm::formatv("{0} ({1})", text, source);
    }
  }
  return text;
}

static RegisterInfo::Kind getKind(DataType type) {
  using Kind = RegisterInfo::Kind;
  if (type == DataType::Pred)
    return Kind::Predicate;
  if (type == DataType::F32 || type == DataType::F64)
    return Kind::Float;
  return type.isSigned() ? Kind::Signed : Kind::Unsigned;
}

static void noteRegisters(llvm::ArrayRef<ast::Operand> operands,
                          const ast::Function &function, RegisterInfo *infos) {
  for (const ast::Operand &operand : operands) {
    noteRegisters(operand.elements, function, infos);
    llvm::StringRef name = operand.text.ltrim("!-%");
    if (operand.is(ast::Operand::Kind::Register) && !name.contains('.'))
      infos[operand.index] = {name, function.name,
                              getKind(operand.declaredType),
                              operand.declaredType.bits()};
  }
}

std::vector<RegisterInfo> ptxjit::listRegisters(const ParsedModule &module) {
  std::vector<RegisterInfo> infos;
  for (const ast::Function &function : module.syntax->functions) {
    size_t first = infos.size();
    infos.resize(first + function.registerCount);
    for (const ast::Instruction &instruction : function.body)
      noteRegisters(instruction.operands, function, infos.data() + first);
  }
  return infos;
}
