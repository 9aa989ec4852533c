//===- Profile.h - What a GPU would do for each line ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_RUNTIME_INSPECTION_PROFILE_H
#define PTXJIT_RUNTIME_INSPECTION_PROFILE_H

#include <cstdint>
#include <map>
#include <string_view>

namespace ptxjit::runtime {

/// docs/profiling.md defines these.
struct ProfileCounts {
  ProfileCounts &operator+=(const ProfileCounts &other) {
    instructions += other.instructions;
    lanes += other.lanes;
    divergentBranches += other.divergentBranches;
    transactions += other.transactions;
    bankConflicts += other.bankConflicts;
    return *this;
  }

  uint64_t instructions = 0;
  /// The active lanes of all those instructions.
  uint64_t lanes = 0;
  uint64_t divergentBranches = 0;
  uint64_t transactions = 0;
  uint64_t bankConflicts = 0;
};

struct Profile {
  struct Line {
    /// As `.loc` gives them, or empty and 0. The program owns the name.
    std::string_view sourceFile;
    uint32_t sourceLine = 0;
    ProfileCounts counts;
  };

  /// The PTX lines that ran, and the program's text.
  std::map<uint32_t, Line> lines;
  std::string_view text;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_RUNTIME_INSPECTION_PROFILE_H
