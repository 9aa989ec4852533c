//===- Listing.h - A module's instructions and registers ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_FRONTEND_LISTING_H
#define PTXJIT_FRONTEND_LISTING_H

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ptxjit {

struct ParsedModule;

/// The module owns the names.
struct InstructionPlace {
  /// In the PTX.
  uint32_t line = 0;
  /// As `.loc` gives them, or empty and 0.
  std::string_view sourceFile;
  uint32_t sourceLine = 0;
  std::string_view function;
};

/// All instructions, function by function.
std::vector<InstructionPlace> listInstructions(const ParsedModule &module);

/// Says that a line of PTX comes from a line of source code.
struct SourceLink {
  uint32_t ptxLine = 0;
  std::string_view sourceFile;
  uint32_t sourceLine = 0;
  /// If so, the next link is to the call.
  bool isInlined = false;
};

/// What `.loc` says of each instruction.
std::vector<SourceLink> listSourceLinks(const ParsedModule &module);

/// Gives "k.ptx:18", "k.ptx:18 (k.cu:5)", or
/// "k.ptx:18 (k.h:9, inlined at k.cu:5)".
std::string describeLine(const ParsedModule &module, uint32_t line);

struct RegisterInfo {
  enum class Kind : uint8_t { Predicate, Unsigned, Signed, Float };

  /// Without `%`; empty if no instruction names it by itself.
  std::string_view name;
  std::string_view function;
  Kind kind = Kind::Unsigned;
  unsigned bits = 0;
};

/// All registers, function by function.
std::vector<RegisterInfo> listRegisters(const ParsedModule &module);

} // namespace ptxjit

#endif // PTXJIT_FRONTEND_LISTING_H
