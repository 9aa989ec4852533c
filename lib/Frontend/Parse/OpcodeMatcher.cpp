//===- OpcodeMatcher.cpp - From a spelling to the rows that take it -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "OpcodeMatcher.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace ptxjit;

namespace {

using Choice = ModifierPattern::Choice;

/// What the table holds for one mnemonic.
struct Entries {
  SmallVector<std::pair<const Row *, const Family *>, 2> rows;
  SmallVector<std::pair<const LooseSpelling *, const Family *>, 0> loose;
};

/// A spelling, cut at its dots.
struct Words {
  explicit Words(StringRef spelling) {
    spelling.split(modifiers, '.');
    mnemonic = modifiers.front();
    modifiers.erase(modifiers.begin());
  }

  StringRef mnemonic;
  SmallVector<StringRef, 8> modifiers;
};

} // namespace

static StringMap<Entries> buildIndex() {
  StringMap<Entries> index;
  for (const Family *family : getFamilies()) {
    for (const Row &row : family->rows)
      for (ModifierPattern names = parseMnemonics(row.syntax, *family);
           const Choice &name : names.choices)
        index[name.word].rows.emplace_back(&row, family);
    for (const LooseSpelling &spelling : family->looseSpellings)
      for (ModifierPattern names = parseMnemonics(spelling.loose, *family);
           const Choice &name : names.choices)
        index[name.word].loose.emplace_back(&spelling, family);
  }
  return index;
}

static const StringMap<Entries> &getIndex() {
  // Never destroyed, since a module may be loaded while the process exits.
  static const auto *index = new StringMap<Entries>(buildIndex());
  return *index;
}

const RowSyntax &OpcodeMatcher::getSyntax(StringRef text,
                                          const Family &family) {
  std::unique_ptr<RowSyntax> &syntax = syntaxes[{text.data(), &family}];
  if (!syntax)
    syntax = std::make_unique<RowSyntax>(text, family);
  return *syntax;
}

static void addModifier(ast::Opcode &opcode, const Choice &choice) {
  opcode.modifiers.push_back({choice.word, choice.set});
  if (DataType type = DataType::parse(choice.word); type != DataType::None)
    opcode.types.push_back(type);
  if (is_contained<StringRef>({"v2", "v4", "v8"}, choice.word))
    opcode.vectorLength = choice.word.back() - '0';
}

static ast::Opcode makeOpcode(ArrayRef<const Choice *> placed) {
  ast::Opcode opcode;
  for (const Choice *choice : placed)
    if (choice)
      addModifier(opcode, *choice);
  return opcode;
}

/// Whether the types come in the order of the row, as they alone must.
static bool keepsTypeOrder(ArrayRef<StringRef> words,
                           const ast::Opcode &opcode) {
  SmallVector<DataType, 4> written;
  for (StringRef word : words)
    if (DataType type = DataType::parse(word); type != DataType::None)
      written.push_back(type);
  return written == opcode.types;
}

SmallVector<Candidate, 1> OpcodeMatcher::findRows(StringRef spelling,
                                                  bool withRules) {
  Words words(spelling);
  auto entries = getIndex().find(words.mnemonic);
  if (entries == getIndex().end())
    return {};
  SmallVector<Candidate, 1> candidates;
  SmallVector<const Choice *> placed;
  for (auto [row, family] : entries->second.rows) {
    const RowSyntax &syntax = getSyntax(row->syntax, *family);
    // An open row must not hide the wrong operands of a more exact one.
    if ((syntax.open && !candidates.empty()) ||
        !syntax.match(words.modifiers, placed))
      continue;
    ast::Opcode opcode = makeOpcode(placed);
    opcode.row = row;
    opcode.mnemonic = entries->first();
    if (!syntax.open && !keepsTypeOrder(words.modifiers, opcode))
      continue;
    candidates.push_back(
        {&module.opcodes.emplace_back(std::move(opcode)), &syntax});
    if (!withRules)
      continue;
    candidates.back().since = syntax.since;
    for (const Rule &rule : concat<const Rule>(family->rules, kCommonRules))
      if (const RowSyntax &form = getSyntax(rule.form, *family);
          form.covers(words.mnemonic, words.modifiers))
        candidates.back().rules.emplace_back(&rule, &form);
  }
  return candidates;
}

/// The word that `pattern` stands for: one that was written and is still in
/// `unused`, or else its only choice if it needs one.
static StringRef takeWord(const ModifierPattern &pattern,
                          SmallVectorImpl<StringRef> &unused) {
  for (StringRef &word : unused)
    if (pattern.takes(word))
      return std::exchange(word, {});
  return pattern.optional ? StringRef() : pattern.choices.front().word;
}

std::string OpcodeMatcher::findStrictSpelling(StringRef spelling, bool old) {
  Words words(spelling);
  auto entries = getIndex().find(words.mnemonic);
  if (entries == getIndex().end())
    return {};
  SmallVector<const Choice *> placed;
  for (auto [entry, family] : entries->second.loose) {
    bool applies =
        entry->isOldEnough ? old && entry->isOldEnough(module) : !old;
    const RowSyntax &loose = getSyntax(entry->loose, *family);
    // Further modifiers may have a meaning in a later PTX.
    if (!applies || (loose.open && module.version > kLastCoveredVersion) ||
        !loose.match(words.modifiers, placed))
      continue;
    if (!keepsTypeOrder(words.modifiers, makeOpcode(placed)))
      continue;
    const RowSyntax &syntax = getSyntax(entry->strict, *family);
    SmallVector<StringRef> mnemonic{words.mnemonic};
    std::string strict = takeWord(syntax.mnemonics, mnemonic).str();
    for (const ModifierPattern &pattern : syntax.modifiers)
      if (StringRef word = takeWord(pattern, words.modifiers); !word.empty())
        strict += "." + word.str();
    return strict;
  }
  return {};
}

static std::string suggestMnemonic(StringRef mnemonic) {
  std::string lower = mnemonic.lower();
  std::pair<unsigned, StringRef> best(2, "");
  for (StringRef known : getIndex().keys())
    best = std::min(
        best,
        {known.edit_distance(lower, /*AllowReplacements=*/true, 1), known});
  return best.second.empty() ? ""
                             : "; did you mean " + quote(best.second) + "?";
}

std::string OpcodeMatcher::explainMismatch(StringRef spelling) {
  Words words(spelling);
  auto entries = getIndex().find(words.mnemonic);
  if (entries == getIndex().end())
    return "unknown instruction " + quote(words.mnemonic) +
           suggestMnemonic(words.mnemonic);

  // The nearest row is the one with the fewest stray and missing modifiers.
  std::pair<size_t, std::string> nearest(SIZE_MAX, "");
  SmallVector<const Choice *> placed;
  for (auto [row, family] : entries->second.rows) {
    RowSyntax syntax = getSyntax(row->syntax, *family);
    if (syntax.open)
      continue;
    syntax.open = true;
    syntax.match(words.modifiers, placed);
    SmallVector<StringRef, 8> stray = words.modifiers;
    SmallVector<std::string> missing;
    for (auto [pattern, choice] : zip(syntax.modifiers, placed)) {
      if (choice)
        stray.erase(find(stray, choice->word));
      else if (!pattern.optional)
        missing.push_back(
            join(map_range(pattern.choices,
                           [](const Choice &c) { return "." + c.word.str(); }),
                 " or "));
    }
    // A type that does not fit is a worse sign than any other modifier.
    size_t distance = missing.size() + stray.size() +
                      (2 * count_if(stray, [](StringRef word) {
                         return DataType::parse(word) != DataType::None;
                       }));
    if (distance >= nearest.first)
      continue;
    SmallVector<std::string> problems;
    if (!stray.empty())
      problems.push_back(quote("." + stray.front().str()) + " does not fit");
    if (!missing.empty())
      problems.push_back("expected " + missing.front());
    nearest = {distance,
               problems.empty() ? "" : ": " + join(problems, ", and ")};
  }
  return quote(spelling) + " is not a form of " + quote(words.mnemonic) +
         nearest.second;
}

ArrayRef<Candidate> OpcodeMatcher::match(StringRef spelling, StringRef text) {
  auto [entry, isNew] = spellings.try_emplace(spelling);
  Matches &matches = entry->second;
  if (isNew) {
    // The rules are about what is written, not about what it stands for.
    matches.candidates = findRows(spelling, /*withRules=*/true);
    if (matches.candidates.empty())
      matches.candidates = findRows(findStrictSpelling(spelling, /*old=*/true));
    if (matches.candidates.empty()) {
      matches.strictSpelling = findStrictSpelling(spelling, /*old=*/false);
      matches.candidates = findRows(matches.strictSpelling);
    }
  }
  if (matches.candidates.empty()) {
    (void)diagnostics.error(text, explainMismatch(spelling));
    return {};
  }
  if (!matches.strictSpelling.empty() &&
      diagnostics.loose(text, quote(spelling) + " is not strict PTX; write " +
                                  quote(matches.strictSpelling)))
    return {};
  return matches.candidates;
}

ParseResult OpcodeMatcher::applyRules(const Candidate &candidate,
                                      const ast::Instruction &instruction,
                                      StringRef text) {
  Since since = candidate.since;
  for (auto [rule, form] : candidate.rules) {
    auto isGiven = [&](const OperandPattern &operand) {
      return instruction.find(operand.name) != nullptr;
    };
    // Too little is known of an open row's forms to find fault with them.
    bool judges = rule->condition || !rule->problem.empty();
    if (!all_of(form->operands, isGiven) ||
        (judges && candidate.syntax->open) ||
        (rule->condition && !rule->condition(instruction, module)))
      continue;
    if (!rule->problem.empty())
      return diagnostics.loose(text, quote(text) + " is not strict PTX; " +
                                         rule->problem);
    since.raiseTo(form->since);
  }
  return since.require(text, module, diagnostics);
}
