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

Result<std::unique_ptr<llvm::MemoryBuffer>> readPtx(const CommandLine &line,
                                                    bool needsLines) {
  Result<std::unique_ptr<llvm::MemoryBuffer>> file = mapFile(line.getFile());
  if (!file || !isCuda(line.getFile()))
    return file;
  const CompileOptions &options = line.getOptions().compile;
  Result<std::string> text = compileCuda(
      line.getFile(), needsLines || options.hasProbes() || options.debug);
  if (!text)
    return text.takeError();
  return llvm::MemoryBuffer::getMemBufferCopy(*text);
}

Result<runtime::Program> parsePtx(const CommandLine &line, StringRef text,
                                  runtime::Parsing parsing) {
  std::string name = line.getFile() == "-" ? "<stdin>" : line.getFile().str();
  // Line numbers are those of the PTX.
  if (isCuda(name))
    name += ".ptx";
  Result<runtime::Program> program = runtime::Program::read(
      text, name, line.getOptions(), line.has("--strict"), parsing);
  if (program)
    for (const std::string &warning : program->getWarnings())
      report("warning", warning);
  return program;
}

Result<runtime::Program> readProgram(const CommandLine &line, bool needsLines,
                                     runtime::Parsing parsing) {
  auto text = readPtx(line, needsLines);
  if (!text)
    return text.takeError();
  return parsePtx(line, (*text)->getBuffer(), parsing);
}

static std::string withoutSpaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

/// Whether `name` is how C++ would refer to the function `symbol`, with or
/// without its namespaces, template arguments and parameters.
static bool isSourceName(std::string_view symbol, StringRef name) {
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

static std::string listKernels(llvm::ArrayRef<std::string_view> kernels) {
  std::string list;
  for (std::string_view kernel : kernels)
    list += "\n  " + getDisplayName(kernel);
  return list;
}

Result<std::string_view> selectKernel(const CommandLine &line,
                                      const runtime::Program &program) {
  const std::string &file = program.getInfo().name;
  std::vector<std::string_view> all = program.getKernelNames(), matches;
  if (all.empty())
    return fail("{0} has no kernel", file);
  std::optional<StringRef> name = line.get(kKernelFlag.name);
  if (name && llvm::is_contained(all, std::string_view(*name)))
    return std::string_view(*name);
  for (std::string_view kernel : all)
    if (!name || isSourceName(kernel, *name))
      matches.push_back(kernel);
  if (matches.size() == 1)
    return matches.front();
  if (name && matches.empty())
    return fail("{0} has no kernel '{1}'; it has:{2}", file, *name,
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
