//===- SplitModule.h - Parsing a large module kernel by kernel ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A library has thousands of kernels, of which a program launches a few. So the
// *rest* of the module is parsed without them, and again with each kernel that
// is asked for. All those parses lay out the module's variables alike.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_FRONTEND_SPLITMODULE_H
#define PTXJIT_FRONTEND_SPLITMODULE_H

#include "ptxjit/Frontend/Parse.h"

#include "llvm/ADT/ArrayRef.h"

#include <map>
#include <mutex>

namespace ptxjit {

struct KernelSpan;

/// An error within a kernel is found only when that is asked for. Thread-safe.
class SplitModule {
public:
  using Parse = std::shared_ptr<const ParsedModule>;

  /// As `parseModule`.
  static llvm::Expected<std::shared_ptr<SplitModule>>
  parse(llvm::StringRef text, llvm::StringRef name,
        const ParseOptions &options);
  ~SplitModule();

  /// It has all variables, but only some of the kernels, or none.
  const Parse &getRest() const { return rest; }
  std::vector<std::string_view> getKernelNames() const;
  /// A parse that has the kernel, if the module does. Fails with a
  /// `ParseError`.
  llvm::Expected<Parse> parseKernel(llvm::StringRef kernel);

private:
  SplitModule();

  llvm::Expected<Parse> parseWithout(llvm::ArrayRef<KernelSpan> skipped) const;
  llvm::Expected<Parse> parseWhole();

  std::shared_ptr<const std::string> source;
  std::string name;
  ParseOptions options;
  /// The kernels that `rest` lacks.
  std::vector<KernelSpan> spans;
  size_t restBytes = 0;
  Parse rest;

  std::mutex mutex;
  std::map<const KernelSpan *, Parse> parts;
  Parse whole;
};

} // namespace ptxjit

#endif // PTXJIT_FRONTEND_SPLITMODULE_H
