//===- Fingerprint.cpp - What decides a kernel's code ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Frontend/Fingerprint.h"
#include "Layout.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/HashBuilder.h"

using namespace llvm;
using namespace ptxjit;
using Hash = HashBuilder<BLAKE3, endianness::little>;

static KernelScope getScope(const ParsedModule &module,
                            const KernelInfo &kernel) {
  return {*module.syntax,
          *cast<ast::Function>(module.syntax->symbols.lookup(kernel.name))};
}

/// Whether `line` holds a `.loc` and nothing else.
static bool isLocation(StringRef line) {
  auto consumePlace = [&] {
    unsigned number = 0;
    for (int field = 0; field < 3; ++field)
      if (line = line.ltrim(); line.consumeInteger(10, number))
        return false;
    return true;
  };
  line = line.ltrim();
  if (!line.consume_front(".loc") || !consumePlace())
    return false;
  if (!line.consume_front(", function_name "))
    return line.trim().empty();
  line = line.drop_until([](char c) { return c == ',' || isSpace(c); });
  return line.consume_front(", inlined_at") && consumePlace() &&
         line.trim().empty();
}

/// An edit of the CUDA source changes each later `.loc`, but no code.
static std::string dropLocations(StringRef text) {
  std::string kept;
  kept.reserve(text.size());
  for (StringRef line : split(text, '\n')) {
    if (!isLocation(line))
      kept += line;
    kept += '\n';
  }
  return kept;
}

static void addVariable(Hash &hash, const ast::Variable &variable,
                        const KernelScope &scope) {
  hash.add(variable.space, variable.type.name(), variable.vectorLength,
           variable.isArray, variable.managed, variable.alignment,
           variable.size, variable.offset,
           scope.sharedOffsets.lookup(&variable),
           variable.referenceKind.has_value(),
           variable.referenceKind.value_or(abi::TextureKind::Texture));
}

static void addFunction(Hash &hash, const ast::Function &function) {
  hash.add(dropLocations(function.definition), function.target,
           function.noUnroll, function.uses.size());
  for (const ast::Symbol *used : function.uses) {
    hash.add(used->name);
    if (const auto *callee = dyn_cast<ast::Function>(used))
      hash.add(callee->resolve().name, callee->resolve().address);
  }
}

std::array<uint8_t, 32> ptxjit::fingerprintKernel(const ParsedModule &module,
                                                  const KernelInfo &kernel) {
  const ast::Module &syntax = *module.syntax;
  Hash hash;
  hash.add(syntax.version, syntax.target, syntax.targetIsSpecific,
           syntax.mapsF64ToF32, syntax.hasIndependentSamplers, syntax.noUnroll,
           module.info.constants.size);
  KernelScope scope = getScope(module, kernel);
  for (const ast::Symbol *symbol : scope.reached) {
    hash.add(symbol->kind, symbol->name, symbol->defined);
    if (const auto *variable = dyn_cast<ast::Variable>(symbol)) {
      addVariable(hash, *variable, scope);
      continue;
    }
    const auto *function = cast<ast::Function>(symbol);
    addFunction(hash, *function);
    for (const ast::Variable *variable : concat<ast::Variable *const>(
             function->signature.results, function->signature.params))
      addVariable(hash, *variable, scope);
  }
  return hash.final();
}

std::vector<uint32_t> ptxjit::findFunctionLines(const ParsedModule &module,
                                                const KernelInfo &kernel) {
  std::vector<uint32_t> lines;
  KernelScope scope = getScope(module, kernel);
  for (const ast::Symbol *symbol : scope.reached)
    if (const auto *function = dyn_cast<ast::Function>(symbol);
        function && !function->definition.empty())
      lines.push_back(function->position.line);
  return lines;
}
