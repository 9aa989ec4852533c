//===- Parser.h - From tokens to a checked module -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_FRONTEND_PARSE_PARSER_H
#define PTXJIT_LIB_FRONTEND_PARSE_PARSER_H

#include "Frontend/Syntax/TokenParser.h"
#include "KernelSpans.h"
#include "OpcodeMatcher.h"
#include "Scopes.h"

#include "llvm/Support/StringSaver.h"

namespace ptxjit {

/// Stops at the first error, unless Recovery.cpp confines that to a function.
class Parser : TokenParser {
public:
  /// The `skipped` kernels are in order.
  Parser(ast::Module &module, Diagnostics &diagnostics,
         llvm::ArrayRef<KernelSpan> skipped = {})
      : TokenParser(module.source, diagnostics), module(module),
        skipped(skipped), matcher(module, diagnostics),
        saver(module.allocator) {}

  ParseResult parseModule();

private:
  static constexpr Since kKernelAddresses = {35, 31};

  // ParseModule.cpp
  ParseResult parseVersion();
  ParseResult parseTarget();
  ParseResult parseArchitecture();
  ParseResult parseAddressSize();
  ParseResult parseTopLevel();
  ParseResult parseFile();
  ParseResult parseAlias();
  ParseResult parsePragma(llvm::function_ref<void(uint32_t count)> onUnroll);
  ParseResult parseFunction();
  ParseResult parseParameters(std::vector<ast::Variable *> &parameters,
                              bool isKernel);
  ParseResult parseLanguages();
  ParseResult parseFunctionDirectives(ast::Function &target);
  ParseResult declareFunction(ast::Function &header, bool defines,
                              ast::Function *&declared);
  ParseResult redeclared(StringRef text, const ast::Symbol &earlier);
  /// Reports `text` as a loose spelling if the module is too old for it.
  ParseResult require(StringRef text, Since since) {
    return since.require(text, module, diagnostics);
  }
  /// The same for the current token, which it consumes.
  ParseResult consumeSince(Since since) { return require(consume(), since); }
  /// Reports `text` as a loose spelling from `version` on.
  ParseResult retire(StringRef text, unsigned version);
  /// Refuses the kernels that reach `symbol`, because of `what`.
  void markUnsupported(ast::Symbol &symbol, StringRef text,
                       const llvm::Twine &what);

  // Recovery.cpp
  ParseResult parseOrRefuseBody();
  void skipUnknownDirectives(ast::Function &kernel);
  ParseResult checkSomeKernelIsLeft();

  // ParseVariables.cpp
  std::optional<ast::Space> atSpace() const;
  ParseResult parseAttribute(ast::Variable *variable);
  ParseResult parseVariableType(ast::Variable &variable);
  ParseResult parseAlignment(uint32_t &alignment);
  ParseResult parseDimensions(ast::Variable &variable,
                              llvm::SmallVectorImpl<uint64_t> &dimensions);
  ParseResult parseVariables(bool isExtern);
  ParseResult parseDeclarator(ast::Variable variable, bool isExtern);
  ParseResult parseRange(ast::Variable &variable);
  /// Spells out the names of `stem<count>`.
  ParseResult expandRange(StringRef stem, uint32_t count,
                          llvm::function_ref<ParseResult(StringRef)> onName);
  ParseResult declareVariable(ast::Variable variable, ast::Variable *&declared,
                              std::optional<uint32_t> count = {});
  ParseResult parseInitializer(ast::Variable &variable,
                               llvm::ArrayRef<uint64_t> dimensions,
                               uint64_t offset, uint64_t &bytes);
  ParseResult parseInitialValue(ast::Variable &variable, uint64_t offset);
  ParseResult parseInitialAddress(ast::Variable &variable,
                                  ast::AddressInitializer address);

  // ParseReferences.cpp
  ParseResult parseReference(ast::Variable variable);
  ParseResult parseReferenceField(ast::Variable &variable,
                                  abi::TextureDescriptor &descriptor);
  ParseResult parseAddressMode(ast::Variable &variable, abi::AddressMode &mode);

  // ParseBody.cpp
  ParseResult parseBody();
  ParseResult parseStatement();
  ParseResult parseLocation();
  ParseResult parseLabel();
  ParseResult parseBranchTargets(uint32_t label);
  ParseResult parsePrototype();
  ParseResult parseGuard(ast::Instruction &instruction);
  ParseResult parseInstruction(ast::Instruction &instruction);
  ParseResult finishInstruction(const ast::Instruction &instruction,
                                StringRef text);

  // ParseOperands.cpp
  ParseResult parseOperands(llvm::MutableArrayRef<ast::Operand> &operands,
                            bool takesLabels);
  ParseResult parseOperand(ast::Operand &operand);
  ParseResult parseElements(ast::Operand &operand, ast::Operand::Kind kind,
                            StringRef close);
  ParseResult parseAddress(ast::Operand &operand);
  ParseResult parseScalar(ast::Operand &operand);
  ParseResult parseNamed(ast::Operand &operand);
  ParseResult openBrackets(llvm::MutableArrayRef<ast::Operand> &operands);
  ParseResult parseOffset(int64_t &offset);
  ParseResult parseAddend(ast::Operand &operand);
  ParseResult parseSubscript(ast::Operand &operand, const ast::Variable &array);
  ParseResult resolveRegister(ast::Operand &operand, Scopes::Binding binding,
                              StringRef suffix);
  ParseResult resolveSpecial(ast::Operand &operand, StringRef suffix);
  ParseResult undeclared(StringRef name);
  void expandVector(ast::Operand &operand, unsigned length);
  ast::Symbol *lookUpSymbol(StringRef name);
  /// A variable of the function, or a register of the module.
  Scopes::Binding lookUpInFunction(StringRef name);
  llvm::MutableArrayRef<ast::Operand>
  save(llvm::ArrayRef<ast::Operand> operands) {
    return operands.copy(module.allocator);
  }

  ast::Module &module;
  llvm::ArrayRef<KernelSpan> skipped;
  OpcodeMatcher matcher;
  llvm::StringSaver saver;
  /// Bounds the work of `expandRange`.
  uint64_t expandedBytes = 0;
  /// Linked text has a target for each unit.
  Since newestTarget;

  /// The first error that was confined, but is likely the program's fault.
  std::string suspectError;

  /// What the error is about.
  enum class Culprit : uint8_t { Other, Statement, UnknownWord };
  Culprit culprit = Culprit::Other;

  // Of the function whose body is being parsed.
  ast::Function *function = nullptr;
  Scopes *scopes = nullptr;
  const ast::SourcePlace *source = nullptr;
  /// The last place with each file, line and column, as `inlined_at` means it.
  llvm::DenseMap<std::tuple<uint64_t, uint32_t, uint32_t>, ast::SourcePlace *>
      sourcePlaces;
  /// Whether an unknown name may be a label that is yet to come.
  bool expectsLabel = false;
  /// Whether the instruction is a call, where `(` starts a list.
  bool inCall = false;
};

} // namespace ptxjit

#endif // PTXJIT_LIB_FRONTEND_PARSE_PARSER_H
