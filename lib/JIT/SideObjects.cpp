//===- SideObjects.cpp - Code that is compiled beside a kernel ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SideObjects.h"
#include "Backend.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace ptxjit;

/// Fewer take less time than setting up another code generator does.
static constexpr size_t kMinInstructions = 60;

/// Two threads cannot share an `LLVMContext`, so `functions` travel as bitcode.
static std::string takeBodies(Module &module, ArrayRef<Function *> functions) {
  if (functions.empty())
    return "";
  ValueToValueMapTy copies;
  // All variables are tables of constants, of which each file has its own.
  std::unique_ptr<Module> part =
      CloneModule(module, copies, [&](const GlobalValue *value) {
        return isa<GlobalVariable>(value) || is_contained(functions, value);
      });
  for (GlobalVariable &table : make_early_inc_range(part->globals()))
    if (table.use_empty())
      table.eraseFromParent();
  for (Function *function : functions)
    function->deleteBody();
  std::string bitcode;
  raw_string_ostream os(bitcode);
  WriteBitcodeToFile(*part, os);
  return bitcode;
}

static std::string generate(StringRef bitcode, const TargetInfo &target) {
  if (bitcode.empty())
    return "";
  LLVMContext context;
  std::unique_ptr<Module> module =
      cantFail(parseBitcodeFile({bitcode, "aside"}, context));
  return Backend(target, /*level=*/0, /*verify=*/false)
      .generateCode(*module, CodeGenFileType::ObjectFile);
}

static std::future<std::string>
start(std::string bitcode, const TargetInfo &target, StartAside startAside) {
  bool isWorthThread = startAside && !bitcode.empty();
  auto task = std::make_shared<std::packaged_task<std::string()>>(
      [bitcode = std::move(bitcode), &target] {
        return generate(bitcode, target);
      });
  std::future<std::string> object = task->get_future();
  if (!isWorthThread || !startAside([task] { (*task)(); }))
    (*task)();
  return object;
}

SideObjects ptxjit::compileAside(Module &module, ArrayRef<Function *> regions,
                                 const TargetInfo &target,
                                 StartAside startAside) {
  SmallVector<Function *> routines;
  size_t instructions = 0;
  for (Function &function : module) {
    if (function.hasInternalLinkage() && !is_contained(regions, &function)) {
      routines.push_back(&function);
      instructions += function.getInstructionCount();
    }
  }
  if (regions.empty() && instructions < kMinInstructions)
    routines.clear();
  for (Function *function : concat<Function *const>(routines, regions)) {
    function->setLinkage(Function::ExternalLinkage);
    function->setVisibility(Function::HiddenVisibility);
  }
  SideObjects objects;
  objects.routines = start(takeBodies(module, routines), target, startAside);
  objects.regions = start(takeBodies(module, regions), target, startAside);
  return objects;
}
