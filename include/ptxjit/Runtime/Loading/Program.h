//===- Program.h - PTX that has been checked ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_RUNTIME_LOADING_PROGRAM_H
#define PTXJIT_RUNTIME_LOADING_PROGRAM_H

#include "ptxjit/Emit/StageText.h"
#include "ptxjit/Frontend/Listing.h"
#include "ptxjit/Frontend/ModuleInfo.h"
#include "ptxjit/JIT/Remark.h"
#include "ptxjit/Runtime/Settings/Options.h"

#include <memory>
#include <span>
#include <string_view>

namespace ptxjit {
class ObjectFile;
class SplitModule;
struct ParsedModule;
} // namespace ptxjit

namespace ptxjit::runtime {

/// When the kernels of a large text are parsed.
enum class Parsing : uint8_t {
  AtOnce,
  /// When each is asked for, if the text is known to be valid: because it is in
  /// a fatbin or a cubin, whose compiler has checked it, or from the cache.
  WhenNeededIfValid,
  WhenNeeded
};

/// A parsed PTX text, which belongs to no device. Copies are cheap.
class PTXJIT_API Program {
public:
  /// Diagnostics call the text `name`. Unless `strict`, a loose spelling with
  /// one obvious meaning gives only a warning. The text may also be an object
  /// file, whose spellings were judged when it was made.
  static Result<Program> parse(std::string_view text, std::string_view name,
                               bool strict = true);
  /// As `parse`, for any of the images that Image.h describes.
  static Result<Program> read(std::string_view image, std::string_view name,
                              const Options &options, bool strict = true,
                              Parsing parsing = Parsing::AtOnce);

  /// It lacks the kernels that have yet to be parsed.
  const ModuleInfo &getInfo() const;
  std::vector<std::string_view> getKernelNames() const;
  /// The same text, parsed so as to have the kernel `name`, if there is one.
  Result<Program> withKernel(std::string_view name) const;
  /// Null unless `getInfo` has it.
  const KernelInfo *findKernel(std::string_view name) const;
  const std::vector<std::string> &getWarnings() const;
  const ParsedModule &getParsed() const { return *parsed; }
  /// Null unless it was read from one.
  const ObjectFile *getObjectFile() const { return objectFile.get(); }

  /// The lines of source code that the PTX says it came from.
  std::vector<SourceLink> listSourceLinks() const;

  /// Some of its `kernels` as one module of text, as they stand after `stage`.
  /// One that requires a block shape is compiled for that, and not for `block`.
  Result<StageText> emit(std::span<const KernelInfo> kernels, BlockShape block,
                         const CompileOptions &options, EmitStage stage,
                         LineMarks marks = LineMarks::Shown) const;
  /// What `--remarks` would print for the code that `emit` gives.
  Result<std::vector<Remark>> collectRemarks(const KernelInfo &kernel,
                                             BlockShape block,
                                             CompileOptions options) const;
  /// An object file with code for any block, and faster code for `block`.
  Result<std::string> emitObjectFile(BlockShape block,
                                     const CompileOptions &options) const;

private:
  static Result<Program> parseLarge(std::string_view text,
                                    std::string_view name,
                                    const Options &options, bool strict,
                                    bool isTrusted);

  explicit Program(std::shared_ptr<const ParsedModule> parsed)
      : parsed(std::move(parsed)) {}

  std::shared_ptr<const ParsedModule> parsed;
  std::shared_ptr<const ObjectFile> objectFile;
  /// Null if all kernels are parsed.
  std::shared_ptr<SplitModule> split;
};

/// As `--emit` takes them, in the compiler's order.
inline constexpr std::pair<std::string_view, EmitStage> kStageNames[] = {
    {"ptx-dialect", EmitStage::PtxDialect},
    {"unrolled", EmitStage::Unrolled},
    {"masked", EmitStage::Masked},
    {"vector", EmitStage::Vector},
    {"llvm", EmitStage::LLVM},
    {"asm", EmitStage::Assembly}};

/// A failure's message says what was expected.
PTXJIT_API Result<EmitStage> parseStage(std::string_view name);

} // namespace ptxjit::runtime

#endif // PTXJIT_RUNTIME_LOADING_PROGRAM_H
