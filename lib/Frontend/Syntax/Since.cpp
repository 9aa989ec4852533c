//===- Since.cpp - What a target and a version of PTX offer ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Since.h"

#include "ptxjit/Frontend/Version.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;
using namespace ptxjit;

static std::string spellTarget(Since since) {
  StringRef letter = since.isFamily ? "f" : "a";
  return ("sm_" + Twine(since.target) + (since.isSpecific ? letter : "")).str();
}

std::optional<Since> Since::parse(StringRef text) {
  Since since;
  if (text.consume_front("@sm_") && !text.consumeInteger(10, since.target)) {
    since.isFamily = text.consume_front("f");
    since.isSpecific = since.isFamily || text.consume_front("a");
  }
  text = text.ltrim();
  unsigned major = 0;
  unsigned minor = 0;
  if (!text.empty() &&
      (!text.consume_front("@") || text.consumeInteger(10, major) ||
       !text.consume_front(".") || text.getAsInteger(10, minor)))
    return std::nullopt;
  since.version = (major * 10) + minor;
  return since;
}

std::string Since::str() const {
  return (target ? " @" + spellTarget(*this) : "") +
         (version ? " @" + spellVersion(version) : "");
}

void Since::raiseTo(Since other) {
  if (other.isSpecific && (!isSpecific || other.target > target))
    isFamily = other.isFamily;
  target = std::max(target, other.target);
  version = std::max(version, other.version);
  isSpecific |= other.isSpecific;
}

ParseResult Since::require(StringRef text, const ast::Module &module,
                           Diagnostics &diagnostics) const {
  auto refuse = [&](const Twine &wanted, const Twine &found) {
    return diagnostics.loose(text, quote(text) + " needs '" + wanted +
                                       "' or later, but the module has " +
                                       found);
  };
  if (module.target < target || (isSpecific && !module.targetIsSpecific))
    return refuse(".target " + spellTarget(*this),
                  spellTarget({module.target, 0, module.targetIsSpecific}));
  if (module.version < version)
    return refuse(".version " + spellVersion(version),
                  spellVersion(module.version));
  return success();
}

bool ptxjit::isReleasedVersion(unsigned version) {
  static constexpr unsigned kLastOfEachMajor[] = {15, 23, 32, 43,
                                                  51, 65, 78, 88};
  unsigned index = (version / 10) - 1;
  return index >= std::size(kLastOfEachMajor) ||
         version <= kLastOfEachMajor[index];
}

std::optional<unsigned> ptxjit::findFirstVersion(StringRef name) {
  return StringSwitch<std::optional<unsigned>>(name)
      .Cases({"10", "11"}, 10)
      .Cases({"12", "13"}, 12)
      .Cases({"20", "21"}, 20)
      .Case("30", 30)
      .Case("35", 31)
      .Cases({"32", "50"}, 40)
      .Cases({"37", "52"}, 41)
      .Case("53", 42)
      .Cases({"60", "61", "62"}, 50)
      .Case("70", 51)
      .Case("72", 61)
      .Case("82", 62)
      .Case("75", 63)
      .Case("80", 70)
      .Case("86", 71)
      .Case("88", 73)
      .Case("87", 74)
      .Cases({"89", "90"}, 78)
      .Case("90a", 80)
      .Cases({"100", "100a", "101", "101a"}, 86)
      .Cases({"120", "120a"}, 87)
      .Cases({"100f", "101f", "103", "103a", "103f"}, 88)
      .Cases({"120f", "121", "121a", "121f"}, 88)
      .Cases({"110", "110a", "110f"}, 90)
      .Cases({"107", "107a", "107f"}, 94)
      .Default(std::nullopt);
}
