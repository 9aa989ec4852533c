//===- Input.cpp - The program and kernel that the user names -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Input.h"

#include "CudaCompiler.h"
#include "ptxjit/Frontend/DisplayName.h"

namespace ptxjit::cli {

static bool isCuda(StringRef path) { return path.ends_with(".cu"); }

Result<std::string> readPtx(const CommandLine &line, bool needsLines) {
  Result<std::string> text = readFile(line.getFile());
  const CompileOptions &options = line.getOptions().compile;
  if (text && isCuda(line.getFile()))
    return compileCuda(line.getFile(),
                       needsLines || options.hasProbes() || options.debug);
  return text;
}

Result<runtime::Program> parsePtx(const CommandLine &line, StringRef text) {
  std::string name = line.getFile() == "-" ? "<stdin>" : line.getFile().str();
  // Line numbers are those of the PTX.
  if (isCuda(name))
    name += ".ptx";
  Result<runtime::Program> program = runtime::Program::read(
      text, name, line.getOptions(), line.has("--strict"));
  if (program)
    for (const std::string &warning : program->getWarnings())
      report("warning", warning);
  return program;
}

Result<runtime::Program> readProgram(const CommandLine &line, bool needsLines) {
  Result<std::string> text = readPtx(line, needsLines);
  if (!text)
    return text.takeError();
  return parsePtx(line, *text);
}

static std::string withoutSpaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

/// Whether `name` is how C++ would refer to the function `symbol`, with or
/// without its namespaces, template arguments and parameters.
static bool isSourceName(const std::string &symbol, StringRef name) {
  std::string demangled = getDisplayName(symbol);
  auto normalize = [](StringRef text) {
    text.consume_front("void ");
    return withoutSpaces(text.str());
  };
  std::string full = "::" + normalize(demangled);
  std::string wanted = "::" + normalize(name);
  StringRef withoutParams = StringRef(full).rsplit('(').first;
  return StringRef(full).ends_with(wanted) || withoutParams.ends_with(wanted) ||
         withoutParams.split('<').first.ends_with(wanted);
}

static std::string listKernels(llvm::ArrayRef<const KernelInfo *> kernels) {
  std::string list;
  for (const KernelInfo *kernel : kernels)
    list += "\n  " + getDisplayName(kernel->name);
  return list;
}

Result<const KernelInfo *> selectKernel(const CommandLine &line,
                                        const ModuleInfo &module) {
  if (module.kernels.empty())
    return fail("{0} has no kernel", module.name);
  std::optional<StringRef> name = line.get(kKernelFlag.name);
  std::vector<const KernelInfo *> all;
  std::vector<const KernelInfo *> matches;
  for (const KernelInfo &kernel : module.kernels) {
    if (name == kernel.name)
      return &kernel;
    all.push_back(&kernel);
    if (!name || isSourceName(kernel.name, *name))
      matches.push_back(&kernel);
  }
  if (matches.size() == 1)
    return matches.front();
  if (name && matches.empty())
    return fail("{0} has no kernel '{1}'; it has:{2}", module.name, *name,
                listKernels(all));
  return fail("choose one of these kernels with --kernel:{0}",
              listKernels(matches));
}

std::string getSignature(const KernelInfo &kernel) {
  std::string text = getDisplayName(kernel.name);
  text += text == kernel.name ? "(" : ", in PTX (";
  for (const ParamInfo &param : kernel.params)
    text += (text.back() == '(' ? "" : ", ") + param.type + " " + param.name;
  return text + ")";
}

} // namespace ptxjit::cli
