//===- CudaCompiler.cpp - From CUDA source to PTX -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CudaCompiler.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

namespace ptxjit::cli {

/// With no toolkit there are no CUDA headers, so we name the basics ourselves.
static constexpr StringRef kClangArguments[] = {
    "-xcuda", "--cuda-device-only", "--cuda-gpu-arch=sm_80",
    "--cuda-feature=+ptx80", "-nocudainc", "-nocudalib",
    "-Wno-unknown-cuda-version", "-O3", "-S",
    // Its comments hold the file's name, and would end at a line break there.
    "-fno-verbose-asm", "-D__global__=__attribute__((global))",
    "-D__device__=__attribute__((device))", "-D__host__=__attribute__((host))",
    "-D__shared__=__attribute__((shared))",
    "-D__constant__=__attribute__((constant))",
    "-D__forceinline__=inline __attribute__((always_inline))",
    "-D__launch_bounds__(...)=__attribute__((launch_bounds(__VA_ARGS__)))",
    "-include", "__clang_cuda_builtin_vars.h"};

/// nvcc pastes the names of its input, its output and its temporary folder into
/// commands for a shell. So its input is empty, and the host's preprocessor
/// learns of the real one from a file of options.
static constexpr StringRef kNvccArguments[] = {
    "-ptx", "-arch=compute_80", "-x", "cu", "/dev/null", "-Xcompiler"};

/// Leaves `TMPDIR` as it is only if no shell could misread it.
static void usePlainTemporaryFolder() {
  const char *folder = std::getenv("TMPDIR");
  auto isPlain = [](char c) {
    return llvm::isAlnum(c) || StringRef("/._-").contains(c);
  };
  if (!folder || *folder != '/' || !llvm::all_of(StringRef(folder), isPlain))
    setenv("TMPDIR", "/tmp", /*replace=*/1);
}

static Result<std::string> createTemporaryFile(StringRef suffix) {
  llvm::SmallString<128> path;
  if (std::error_code error =
          llvm::sys::fs::createTemporaryFile("ptx-jit", suffix, path))
    return fail("cannot create a temporary file: {0}", error.message());
  return std::string(path);
}

static Result<std::string> runCompiler(StringRef compiler,
                                       llvm::ArrayRef<StringRef> options,
                                       StringRef source, StringRef lineOption,
                                       StringRef name) {
  Result<std::string> output = createTemporaryFile("ptx");
  if (!output)
    return output;
  llvm::FileRemover remover(*output);

  llvm::SmallVector<StringRef> arguments = {compiler};
  llvm::append_range(arguments, options);
  arguments.append({source, "-o", *output});
  if (!lineOption.empty())
    arguments.push_back(lineOption);
  if (llvm::sys::ExecuteAndWait(compiler, arguments) != 0)
    return fail("{0} could not compile '{1}'", compiler, name);
  return readFile(*output);
}

static Result<std::string> runNvcc(StringRef nvcc, StringRef source,
                                   bool withLines, StringRef name) {
  Result<std::string> options = createTemporaryFile("options");
  if (!options)
    return options;
  llvm::FileRemover remover(*options);
  if (Error error = writeFile(*options, [&](llvm::raw_ostream &os) {
        // nvcc's own option for the header comes too late.
        os << "-include cuda_runtime.h -include ";
        for (char c : source)
          os << '\\' << c;
      }))
    return error;
  return runCompiler(nvcc, kNvccArguments, "@" + *options,
                     withLines ? "-lineinfo" : "", name);
}

Result<std::string> compileCuda(StringRef path, bool withLines) {
  usePlainTemporaryFolder();
  // A relative path may start like an option.
  llvm::SmallString<128> source(path);
  if (std::error_code error = llvm::sys::fs::make_absolute(source))
    return fail("cannot find '{0}': {1}", path, error.message());
  llvm::sys::path::remove_dots(source);

  if (auto nvcc = llvm::sys::findProgramByName("nvcc"))
    return runNvcc(*nvcc, source, withLines, path);
  for (StringRef name : {"clang++-22", "clang++"})
    if (auto clang = llvm::sys::findProgramByName(name))
      return runCompiler(*clang, kClangArguments, source,
                         withLines ? "-gline-directives-only" : "", path);
  return fail("'{0}' is CUDA, but neither nvcc nor clang++ is on the PATH",
              path);
}

} // namespace ptxjit::cli
