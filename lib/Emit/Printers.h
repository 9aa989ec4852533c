//===- Printers.h - Each language's text ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_EMIT_PRINTERS_H
#define PTXJIT_LIB_EMIT_PRINTERS_H

#include "ptxjit/Emit/StageText.h"
#include "ptxjit/Frontend/Parse.h"

#include "llvm/ADT/StringMap.h"

namespace llvm {
class MCAsmInfo;
class Module;
} // namespace llvm

namespace mlir {
class ModuleOp;
} // namespace mlir

namespace ptxjit {

/// Collects lines, and words the comments that lead back to the PTX.
class TextBuilder {
public:
  TextBuilder(const ParsedModule &module, LineMarks marks);

  void addLine(const llvm::Twine &text, uint32_t origin = 0);
  /// Adds a comment with the name in the source, if that is not `kernel`'s own.
  void addTitle(const llvm::Twine &commentStart, llvm::StringRef kernel);

  bool showsMarks() const { return marks == LineMarks::Shown; }
  /// Such as "k.ptx:18: mov.u32 %r1, %tid.x;". Line 0 is for code that has no
  /// line.
  std::string quote(uint32_t line) const;

  StageText take() { return std::move(result); }

private:
  LineMarks marks;
  std::string fileName;
  llvm::SmallVector<llvm::StringRef, 0> ptxLines;
  StageText result;
};

/// `text` as it can stand in a comment that ends with its line.
std::string flatten(llvm::StringRef text);

/// The names of `module` must be settled.
void printMLIR(mlir::ModuleOp module, TextBuilder &out);

void printLLVM(llvm::Module &module, TextBuilder &out);

/// Joins what the code generator wrote for each kernel.
class AssemblyPrinter {
public:
  explicit AssemblyPrinter(TextBuilder &out) : out(out) {}

  /// `hasPtxLines` says whether its `.loc` directives are about the PTX.
  void print(llvm::StringRef assembly, const llvm::MCAsmInfo &syntax,
             bool hasPtxLines);

private:
  std::string renameLocals(llvm::StringRef line, llvm::StringRef prefix) const;

  TextBuilder &out;
  unsigned earlierParts = 0;
  /// The numbers that `.file` has given out.
  llvm::StringMap<unsigned> files;
};

} // namespace ptxjit

#endif // PTXJIT_LIB_EMIT_PRINTERS_H
