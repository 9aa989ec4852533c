//===- Import.cpp - Builds the module of one kernel -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Frontend/Import.h"
#include "Emitter.h"
#include "KernelImporter.h"

#include "ptxjit/Dialect/PTX/PTXAttrs.h"
#include "ptxjit/Dialect/PTX/Utils/LoopDepth.h"
#include "ptxjit/Dialect/PTX/Utils/Names.h"
#include "ptxjit/Dialect/PTX/Utils/Registers.h"

using namespace mlir;
using namespace ptxjit;

KernelImporter::KernelImporter(const ast::Module &syntax,
                               const ast::Function &kernel,
                               MLIRContext &context, ImportOptions options)
    : syntax(syntax), kernel(kernel), kernelScope(syntax, kernel),
      context(context), fileName(StringAttr::get(&context, syntax.name)),
      madIsTruncated(options.truncatesMad && syntax.target < 20),
      options(options) {
  for (const auto &[index, name] : syntax.files)
    sourceFiles[index] = StringAttr::get(&context, name);
}

Location KernelImporter::locate(ast::Position position) const {
  return FileLineColLoc::get(fileName, position.line, position.column);
}

Location KernelImporter::locate(const ast::Instruction &instruction) {
  Location own = locate(instruction.position);
  if (options.namesInstructions) {
    std::string name = instruction.opcode->mnemonic.str();
    for (const ast::Opcode::Modifier &modifier : instruction.opcode->modifiers)
      name += "." + modifier.word.str();
    own = NameLoc::get(StringAttr::get(&context, name), own);
  }
  if (!instruction.source)
    return own;
  auto [line, column] = instruction.source->position;
  StringAttr file =
      line ? sourceFiles.lookup(instruction.source->file) : nullptr;
  return file ? FusedLoc::get(&context,
                              {own, FileLineColLoc::get(file, line, column)})
              : own;
}

FunctionType KernelImporter::getType(const ast::Function &function) const {
  SmallVector<Type> inputs;
  SmallVector<Type> results;
  auto add = [&](const ast::Variable *variable, SmallVector<Type> &registers) {
    if (variable->space == ast::Space::CallParam)
      inputs.push_back(IntegerType::get(&context, 32));
    else if (variable->space == ast::Space::Reg)
      registers.append(variable->vectorLength,
                       getScalarType(&context, variable->type));
  };
  for (const ast::Variable *variable : function.signature.results)
    add(variable, results);
  for (const ast::Variable *variable : function.signature.params)
    add(variable, inputs);
  if (!function.isKernel)
    inputs.append(kernelScope.threadVariables.size(),
                  IntegerType::get(&context, 32));
  return FunctionType::get(&context, inputs, results);
}

func::FuncOp KernelImporter::getFunction(const ast::Function &function) {
  func::FuncOp &op = functions[&function];
  if (op)
    return op;
  auto builder = OpBuilder::atBlockEnd(result->getBody());
  op = func::FuncOp::create(builder, locate(function.position), function.name,
                            getType(function));
  if (function.isKernel)
    op->setAttr(ptx::kKernelAttr, builder.getUnitAttr());
  else
    op.setPrivate();
  if (function.noUnroll || syntax.noUnroll)
    op->setAttr(ptx::kNoUnrollAttr, builder.getUnitAttr());
  if (options.names)
    ptx::requestNames(op);
  return op;
}

OwningOpRef<ModuleOp> KernelImporter::run() {
  result = ModuleOp::create(locate(kernel.position));
  ptx::setFact<ptx::StageAttr>(getFunction(kernel), ptx::Stage::Thread);
  // A body adds the functions that it calls.
  for (size_t next = 0; next != functions.size();) {
    auto [function, op] = functions.getArrayRef()[next++];
    Emitter(*this, *function, op).emitBody();
    if (failed(ptx::checkLoopDepth(op.getBody())))
      return nullptr;
    ptx::promoteRegisters(op.getBody());
  }
  return std::move(result);
}

OwningOpRef<ModuleOp> ptxjit::importKernel(const ParsedModule &module,
                                           const KernelInfo &kernel,
                                           MLIRContext &context,
                                           ImportOptions options) {
  assert(!kernel.unsupported && "the kernel must be supported");
  context.loadDialect<ptx::PTXDialect>();
  const auto *function =
      cast<ast::Function>(module.syntax->symbols.lookup(kernel.name));
  OwningOpRef<ModuleOp> result =
      KernelImporter(*module.syntax, *function, context, options).run();
  if (result)
    ptx::setFact<ptx::WindowsAttr>(result->lookupSymbol(kernel.name),
                                   module.info.constants.size,
                                   kernel.paramBytes);
  return result;
}
