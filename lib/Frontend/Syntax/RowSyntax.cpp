//===- RowSyntax.cpp - The text of a row, taken apart ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RowSyntax.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ErrorHandling.h"

using namespace llvm;
using namespace ptxjit;

ArrayRef<const Family *> ptxjit::getFamilies() {
  static constexpr const Family *kFamilies[] = {
#define FAMILY(NAME) &k##NAME##Family,
#include "Families.def"
  };
  return kFamilies;
}

[[noreturn]] static void malformed(StringRef text) {
  reportFatalInternalError("malformed instruction row at '" + text + "'");
}

static StringRef findSet(StringRef name, const Family &family) {
  for (ArrayRef<ModifierSet> sets : {family.sets, ArrayRef(kCommonSets)})
    for (const ModifierSet &set : sets)
      if (set.name == name)
        return set.words;
  malformed(name);
}

static void addChoices(ModifierPattern &pattern, StringRef text, StringRef set,
                       const Family &family) {
  for (StringRef word : split(text, '|')) {
    if (word.consume_front("$"))
      addChoices(pattern, findSet(word, family), set.empty() ? word : set,
                 family);
    else
      pattern.choices.push_back({word, set});
  }
}

static StringRef consumeWhile(StringRef &text, function_ref<bool(char)> test) {
  StringRef front = text.take_while(test);
  text = text.drop_front(front.size());
  return front;
}

static StringRef consumeChoice(StringRef &text) {
  return consumeWhile(text, [](char c) {
    return c != '.' && c != '{' && c != '}' && c != ' ';
  });
}

ModifierPattern ptxjit::parseMnemonics(StringRef text, const Family &family) {
  ModifierPattern pattern;
  if (!text.starts_with("."))
    addChoices(pattern, consumeChoice(text), {}, family);
  return pattern;
}

static void parseOperandType(StringRef type, OperandPattern &pattern) {
  using Form = OperandPattern::Form;
  if (type == "imm") {
    pattern.form = Form::Immediate;
    pattern.type = DataType::U32;
  } else if (type == "label") {
    pattern.form = Form::Label;
  } else if (type == "tensor") {
    pattern.form = Form::Tensor;
    pattern.type = DataType::S32;
  } else if (type == "any") {
    pattern.form = Form::Any;
  } else if (type.ends_with("ref")) {
    pattern.form = Form::Handle;
    pattern.type = DataType::U64;
    pattern.referenceKind = ast::getReferenceKind(type);
  } else if (type == "wide") {
    pattern.wide = true;
  } else if (type.consume_front("T")) {
    pattern.typeIndex = type.front() - '0';
  } else {
    pattern.type = DataType::parse(type);
    if (pattern.type == DataType::None)
      malformed(type);
  }
}

/// Consumes one of the marks that follow an operand's type.
static bool parseOperandMark(StringRef &text, OperandPattern &pattern) {
  using Count = OperandPattern::Count;
  if (text.consume_front("+"))
    pattern.takesWider = true;
  else if (text.consume_front("&"))
    pattern.takesNames = true;
  else if (text.consume_front("?"))
    pattern.takesSink = true;
  else if (text.consume_front("{.sel}"))
    pattern.takesSelector = true;
  else if (text.consume_front("*v"))
    pattern.count = Count::FromModifier;
  else if (text.consume_front("*"))
    pattern.count =
        text.consumeInteger(10, pattern.length) ? Count::Any : Count::Fixed;
  else if (text.consume_front("/") && !text.consumeInteger(10, pattern.length))
    pattern.count = Count::Parts;
  else
    return false;
  return true;
}

static OperandPattern parseOperand(StringRef &text) {
  OperandPattern pattern;
  pattern.optional = text.starts_with("{,") || text.starts_with("{|");
  text = text.drop_front(pattern.optional);
  pattern.paired = text.consume_front("|");
  text = text.ltrim(", ");
  if (text.starts_with("{!}") || text.starts_with("{-}")) {
    pattern.prefix = text[1];
    text = text.drop_front(3);
  }
  if (text.consume_front("["))
    pattern.form = OperandPattern::Form::Address;
  StringRef name = consumeWhile(text, isAlpha);
  if (name.size() != 1)
    malformed(text);
  pattern.name = name.front();
  text.consume_front("]");
  while (parseOperandMark(text, pattern))
    ;
  if (text.consume_front(":"))
    parseOperandType(consumeWhile(text, isAlnum), pattern);
  else if (name == "p" || name == "q")
    pattern.type = DataType::Pred;
  while (parseOperandMark(text, pattern))
    ;
  text.consume_front("]");
  if (pattern.optional && !text.consume_front("}"))
    malformed(text);
  return pattern;
}

RowSyntax::RowSyntax(StringRef text, const Family &family)
    : mnemonics(parseMnemonics(text, family)) {
  StringRef least = text.substr(text.find('@'));
  std::optional<Since> parsed = Since::parse(least);
  if (!parsed)
    malformed(least);
  since = *parsed;
  text = text.drop_back(least.size()).rtrim();
  open = text.consume_back("...");
  consumeChoice(text);
  while (text.starts_with(".") || text.starts_with("{.")) {
    ModifierPattern &pattern = modifiers.emplace_back();
    pattern.optional = text.consume_front("{");
    text = text.drop_front();
    pattern.negated = text.consume_front("~");
    addChoices(pattern, consumeChoice(text), {}, family);
    if (pattern.optional && !text.consume_front("}"))
      malformed(text);
  }
  for (text = text.ltrim(); !text.empty(); text = text.ltrim())
    operands.push_back(parseOperand(text));
}

bool RowSyntax::match(
    ArrayRef<StringRef> words,
    SmallVectorImpl<const ModifierPattern::Choice *> &placed) const {
  placed.assign(modifiers.size(), nullptr);
  auto place = [&](StringRef word) {
    for (auto [pattern, taken] : zip(modifiers, placed)) {
      if (taken)
        continue;
      for (const ModifierPattern::Choice &choice : pattern.choices) {
        if (choice.word == word) {
          taken = &choice;
          return true;
        }
      }
    }
    return false;
  };
  for (StringRef word : words)
    if (!place(word) && !open)
      return false;
  for (auto [pattern, taken] : zip(modifiers, placed))
    if (!taken && !pattern.optional)
      return false;
  return true;
}

bool RowSyntax::covers(StringRef mnemonic, ArrayRef<StringRef> words) const {
  auto isMet = [&](const ModifierPattern &pattern) {
    return pattern.negated !=
           any_of(words, [&](StringRef word) { return pattern.takes(word); });
  };
  return (mnemonics.choices.empty() || mnemonics.takes(mnemonic)) &&
         all_of(modifiers, isMet);
}

DataType OperandPattern::typeIn(const ast::Opcode &opcode) const {
  DataType result = type == DataType::None ? opcode.type(typeIndex) : type;
  if (wide)
    return DataType::get(result.kind(), result.bits() * 2);
  if (count == Count::Parts)
    return DataType::get(DataType::Kind::Bits, result.bits() / length);
  return result;
}
