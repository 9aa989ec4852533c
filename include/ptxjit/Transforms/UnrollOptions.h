//===- UnrollOptions.h - What a user can ask of unrolling -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_TRANSFORMS_UNROLLOPTIONS_H
#define PTXJIT_TRANSFORMS_UNROLLOPTIONS_H

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace ptxjit {

/// The ops in the copies of one loop that nobody asked to have unrolled.
inline constexpr unsigned kUnrollThreshold = 128;

/// How a loop is unrolled when its trip count is known only at run time.
enum class UnrollStrategy : uint8_t {
  /// A loop over the copies, and then a rolled loop for what remains.
  Remainder,
  /// The copies if they suffice, and otherwise the rolled loop.
  Guarded
};

/// What happens to a loop.
struct UnrollMode {
  enum class Kind : uint8_t { Auto, Off, Full, Factor };

  /// Reads `auto`, `off`, `full` or a positive number.
  static std::optional<UnrollMode> parse(std::string_view text) {
    if (text == "auto")
      return UnrollMode{Kind::Auto};
    if (text == "off")
      return UnrollMode{Kind::Off};
    if (text == "full")
      return UnrollMode{Kind::Full};
    unsigned factor = 0;
    const char *end = text.data() + text.size();
    if (std::from_chars(text.data(), end, factor).ptr != end || !factor)
      return std::nullopt;
    return UnrollMode{Kind::Factor, factor};
  }

  Kind kind = Kind::Auto;
  unsigned factor = 0;
};

} // namespace ptxjit

#endif // PTXJIT_TRANSFORMS_UNROLLOPTIONS_H
