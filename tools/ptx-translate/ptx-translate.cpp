//===- ptx-translate.cpp - Runs the frontend alone ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Prints each kernel of each file in the ptx dialect, for the frontend's tests.
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Frontend/Import.h"
#include "ptxjit/Frontend/Instructions.h"

#include "mlir/IR/Verifier.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace ptxjit;

namespace {

struct Options {
  cl::OptionCategory category{"ptx-translate options"};
  cl::list<std::string> files{cl::Positional, cl::desc("<PTX files>"),
                              cl::cat(category)};
  cl::opt<bool> loose{"loose", cl::desc("Only warn about loose spellings"),
                      cl::cat(category)};
  cl::opt<bool> split{
      "split-input-file",
      cl::desc("Take each part between '// -----' lines as a module"),
      cl::cat(category)};
  cl::opt<bool> layout{"print-layout",
                       cl::desc("Print where variables are, instead of the IR"),
                       cl::cat(category)};
  cl::opt<bool> locations{"print-locations",
                          cl::desc("Print each op's location"),
                          cl::cat(category)};
  cl::opt<bool> describe{"describe-instructions",
                         cl::desc("Print the page docs/instructions.md"),
                         cl::cat(category)};
};

} // namespace

static StringRef nameOf(Segment segment) {
  return segment == Segment::Global ? "global" : "const";
}

static void printSegment(Segment which, const SegmentInfo &segment) {
  for (const SegmentInfo::Data &data : segment.data)
    outs() << nameOf(which) << '+' << data.offset << " = " << toHex(data.bytes)
           << '\n';
  for (const Relocation &relocation : segment.relocations)
    outs() << nameOf(which) << '+' << relocation.offset << " = "
           << +relocation.byteCount << " bytes from byte "
           << +relocation.firstByte << " of &" << nameOf(relocation.target)
           << '+' << relocation.addend << '\n';
}

static void printLayout(const ModuleInfo &info) {
  for (const VariableInfo &variable : info.variables)
    outs() << variable.name << ": " << variable.size << " bytes at "
           << nameOf(variable.segment) << '+' << variable.offset << '\n';
  printSegment(Segment::Global, info.globals);
  printSegment(Segment::Const, info.constants);
  for (const KernelInfo &kernel : info.kernels) {
    outs() << "kernel " << kernel.name << ": " << kernel.staticSharedBytes
           << " shared, dynamic from " << kernel.dynamicSharedOffset << ", "
           << kernel.localBytes << " local\n";
    for (const ParamInfo &param : kernel.params)
      outs() << "  " << param.type << ' ' << param.name << " at "
             << param.offset << '\n';
  }
}

static LogicalResult translate(StringRef text, StringRef name,
                               const Options &options,
                               mlir::MLIRContext &context) {
  Expected<ParsedModule> module =
      parseModule(text, name, {.strict = !options.loose});
  if (!module) {
    errs() << toString(module.takeError()) << '\n';
    return failure();
  }
  for (const std::string &warning : module->warnings)
    errs() << warning << '\n';
  if (options.layout) {
    printLayout(module->info);
    return success();
  }
  for (const KernelInfo &kernel : module->info.kernels) {
    if (kernel.unsupported) {
      outs() << "kernel " << kernel.name
             << " is refused: " << *kernel.unsupported << '\n';
      continue;
    }
    mlir::OwningOpRef<mlir::ModuleOp> imported =
        importKernel(*module, kernel, context);
    if (!imported || failed(mlir::verify(*imported)))
      return failure();
    imported->print(outs(),
                    mlir::OpPrintingFlags()
                        .assumeVerified()
                        .enableDebugInfo(options.locations, /*prettyForm=*/true)
                        .useLocalScope());
    outs() << '\n';
  }
  return success();
}

int main(int argc, char **argv) {
  InitLLVM init(argc, argv);
  Options options;
  cl::HideUnrelatedOptions(options.category);
  cl::ParseCommandLineOptions(argc, argv,
                              "Translates PTX to the ptx dialect\n");
  if (options.describe)
    outs() << describeInstructions();

  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  bool anyFailed = false;
  for (const std::string &name : options.files) {
    ErrorOr<std::unique_ptr<MemoryBuffer>> file =
        MemoryBuffer::getFileOrSTDIN(name);
    if (!file) {
      errs() << name << ": error: " << file.getError().message() << '\n';
      return 1;
    }
    StringRef whole = (*file)->getBuffer();
    SmallVector<StringRef> parts;
    whole.split(parts, "// -----\n", options.split ? -1 : 0);
    for (StringRef part : parts) {
      // Blank lines keep the line numbers those of the file.
      std::string text(whole.take_front(part.data() - whole.data()).count('\n'),
                       '\n');
      anyFailed |= failed(translate(text + part.str(), name, options, context));
    }
  }
  return anyFailed;
}
