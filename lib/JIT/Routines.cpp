//===- Routines.cpp - A kernel's routines, compiled beside it -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Routines.h"
#include "Backend.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace ptxjit;

/// Fewer take less time than setting up another code generator does.
static constexpr size_t kMinInstructions = 60;

/// Two threads cannot share an `LLVMContext`, so the routines travel as
/// bitcode.
static std::string takeRoutines(Module &module) {
  SmallPtrSet<Function *, 32> routines;
  size_t instructions = 0;
  for (Function &function : module) {
    if (function.hasInternalLinkage()) {
      routines.insert(&function);
      instructions += function.getInstructionCount();
    }
  }
  if (instructions < kMinInstructions)
    return "";

  for (Function *routine : routines) {
    routine->setLinkage(Function::ExternalLinkage);
    routine->setVisibility(Function::HiddenVisibility);
  }
  ValueToValueMapTy copies;
  std::unique_ptr<Module> part =
      CloneModule(module, copies, [&](const GlobalValue *value) {
        return routines.contains(dyn_cast<Function>(value));
      });
  // The tables of constants are the kernel's alone.
  for (GlobalVariable &table : make_early_inc_range(part->globals()))
    table.eraseFromParent();
  for (Function *routine : routines)
    routine->deleteBody();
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
      cantFail(parseBitcodeFile({bitcode, "routines"}, context));
  return Backend(target, /*level=*/0, /*verify=*/false)
      .generateCode(*module, CodeGenFileType::ObjectFile);
}

std::future<std::string> ptxjit::compileRoutines(Module &module,
                                                 const TargetInfo &target,
                                                 StartAside startAside) {
  std::string bitcode = takeRoutines(module);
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
