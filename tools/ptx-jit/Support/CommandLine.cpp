//===- CommandLine.cpp - Commands and their flags -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CommandLine.h"

namespace ptxjit::cli {

std::vector<Flag> getCommonFlags() {
  std::vector<Flag> flags;
  for (const runtime::OptionSpec &spec : runtime::getOptionSpecs())
    flags.push_back({spec.flag, spec.valueName, spec.help});
  flags.push_back(
      {"--strict", "", "refuse loose spellings, as NVIDIA's tools do"});
  return flags;
}

static Result<Flag> findFlag(llvm::ArrayRef<Flag> flags, StringRef name) {
  constexpr unsigned kMaxTypos = 2;
  for (const Flag &flag : flags)
    if (flag.name == name)
      return flag;
  for (const Flag &flag : flags)
    if (name.starts_with("--") && flag.name.edit_distance(name) <= kMaxTypos)
      return fail("unknown option '{0}'; did you mean '{1}'?", name, flag.name);
  return fail("unknown option '{0}'; see --help", name);
}

static bool isFlag(StringRef word) { return word.size() > 1 && word[0] == '-'; }

Result<CommandLine> CommandLine::parse(const Command &command,
                                       llvm::ArrayRef<const char *> words) {
  std::vector<Flag> flags = getCommonFlags();
  llvm::append_range(flags, command.flags);

  CommandLine line;
  while (!words.empty()) {
    if (command.operands == Command::Operands::Program &&
        (StringRef(words.front()) == "--" || !isFlag(words.front()))) {
      line.program = words.drop_front(isFlag(words.front()) ? 1 : 0);
      break;
    }
    StringRef word = words.consume_front();
    if (!isFlag(word)) {
      if (command.operands == Command::Operands::None)
        return fail("'{0}' takes no file, but found '{1}'", command.name, word);
      if (!line.file.empty())
        return fail("expected one file, but found '{0}' and '{1}'", line.file,
                    word);
      line.file = word;
      continue;
    }

    StringRef name =
        word.starts_with("--") ? word.split('=').first : word.take_front(2);
    Result<Flag> flag = findFlag(flags, name);
    if (!flag)
      return flag.takeError();
    StringRef value = word.drop_front(name.size());
    if (flag->valueName.empty() && !value.empty())
      return fail("{0} takes no value", name);
    if (!flag->valueName.empty() && value.empty()) {
      if (words.empty())
        return fail("{0} needs a value: {1}", name, flag->valueName);
      value = words.consume_front();
    } else {
      value.consume_front("=");
    }
    line.values.emplace_back(name, value);
    // Once the file is known, `--arg A B` can only mean `--arg A --arg B`.
    while (flag->repeats && !line.file.empty() && !words.empty() &&
           !isFlag(words.front()))
      line.values.emplace_back(name, words.consume_front());
  }

  if (command.operands == Command::Operands::File && line.file.empty())
    return fail("no input file; usage: ptx-jit {0}", command.synopsis);
  if (command.operands == Command::Operands::Program && line.program.empty())
    return fail("no program to run; usage: ptx-jit {0}", command.synopsis);
  if (Error error = line.readOptions())
    return error;
  return line;
}

CommandLine CommandLine::forTiming() const {
  CommandLine line = *this;
  line.options.cache.disabled = true;
  if (options.compile.optLevel == 2)
    line.options.compile.optLevel = 3;
  return line;
}

Error CommandLine::readOptions() {
  Result<runtime::Options> defaults = runtime::readOptionsFromEnvironment();
  if (!defaults)
    return defaults.takeError();
  options = *defaults;
  for (const runtime::OptionSpec &spec : runtime::getOptionSpecs())
    for (StringRef value : getAll(spec.flag))
      if (Error error = spec.set(options, value, spec.flag))
        return error;
  return Error::success();
}

std::optional<StringRef> CommandLine::get(StringRef flag) const {
  std::vector<StringRef> all = getAll(flag);
  return all.empty() ? std::nullopt : std::optional(all.back());
}

std::vector<StringRef> CommandLine::getAll(StringRef flag) const {
  std::vector<StringRef> all;
  for (auto [name, value] : values)
    if (name == flag)
      all.push_back(value);
  return all;
}

Result<uint32_t> CommandLine::getNumber(StringRef flag,
                                        uint32_t fallback) const {
  std::optional<StringRef> text = get(flag);
  uint32_t number = fallback;
  if (text && text->getAsInteger(10, number))
    return fail("{0} must be a whole number below 2^32, not '{1}'", flag,
                *text);
  return number;
}

Result<std::array<uint32_t, 3>> CommandLine::getExtents(StringRef flag) const {
  std::optional<StringRef> text = get(flag);
  if (!text)
    return fail("{0} X[,Y,Z] is required", flag);
  llvm::SmallVector<StringRef, 3> parts;
  text->split(parts, ',', /*MaxSplit=*/2);
  std::array<uint32_t, 3> extents = {1, 1, 1};
  for (auto [part, extent] : llvm::zip(parts, extents))
    if (part.trim().getAsInteger(10, extent) || extent == 0)
      return fail("{0} must be X[,Y,Z], each at least 1, not '{1}'", flag,
                  *text);
  return extents;
}

} // namespace ptxjit::cli
