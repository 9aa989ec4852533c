//===- Scopes.cpp - What names mean inside a function ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Scopes.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace ptxjit;
using Kind = ast::Operand::Kind;

Scopes::Binding Scopes::bind(ast::Variable &variable) {
  Binding binding{&variable, function.registerCount};
  if (variable.space == ast::Space::Reg)
    function.registerCount += variable.vectorLength;
  return binding;
}

Scopes::Range Scopes::findRange(const Scope &scope, StringRef name,
                                bool anyNumber) {
  // The range's own name may end in digits too.
  constexpr size_t kMaxDigits = 10;
  for (size_t digits = 1; digits < name.size() && digits <= kMaxDigits;
       ++digits) {
    StringRef suffix = name.take_back(digits);
    uint64_t number = 0;
    if (suffix.getAsInteger(10, number))
      break;
    Range range = scope.ranges.lookup(name.drop_back(digits));
    if (range.variable && (anyNumber || number < range.count) &&
        (digits == 1 || suffix.front() != '0'))
      return range;
  }
  return {};
}

const ast::Variable *Scopes::declare(ast::Variable &variable,
                                     std::optional<uint32_t> count) {
  Scope &scope = stack.back();
  if (count) {
    auto [entry, isNew] =
        scope.ranges.try_emplace(variable.name, Range{&variable, *count});
    return isNew ? nullptr : entry->second.variable;
  }
  if (Range range = findRange(scope, variable.name, /*anyNumber=*/false);
      range.variable)
    return range.variable;
  Binding binding = bind(variable);
  variable.offset = binding.index;
  auto [entry, isNew] = scope.names.try_emplace(variable.name, binding);
  return isNew ? nullptr : entry->second.variable;
}

Scopes::Binding Scopes::import(ast::Variable &variable) {
  Binding binding = bind(variable);
  function.uses.insert(&variable);
  function.moduleRegisters.emplace_back(&variable, binding.index);
  return stack.front().names[variable.name] = binding;
}

Scopes::Binding Scopes::lookUp(StringRef name) {
  for (Scope &scope : reverse(stack)) {
    if (Binding binding = scope.names.lookup(name); binding.variable)
      return binding;
    if (Range range = findRange(scope, name, /*anyNumber=*/false);
        range.variable)
      return scope.names[name] = bind(*range.variable);
  }
  return {};
}

std::pair<const ast::Variable *, uint32_t>
Scopes::findRangeFor(StringRef name) const {
  for (const Scope &scope : reverse(stack))
    if (Range range = findRange(scope, name, /*anyNumber=*/true);
        range.variable)
      return {range.variable, range.count};
  return {};
}

uint32_t Scopes::labelIn(StringRef name, StringRef text) {
  auto [entry, isNew] = stack.back().labels.try_emplace(name, labels.size());
  if (isNew) {
    labels.emplace_back().text = text;
    function.labels.emplace_back();
  }
  return entry->second;
}

std::optional<uint32_t> Scopes::defineLabel(StringRef name, Kind kind) {
  // An earlier use took the name for an instruction's label, so not for a list.
  bool wasUsed = stack.back().labels.contains(name);
  uint32_t index = labelIn(name, name);
  if (labels[index].kind || (wasUsed && kind != Kind::Label))
    return std::nullopt;
  labels[index].kind = kind;
  function.labels[index].name = name;
  function.labels[index].instruction = function.body.size();
  return index;
}

std::pair<Kind, uint32_t> Scopes::useLabel(StringRef name, StringRef text) {
  for (const Scope &scope : reverse(stack)) {
    auto entry = scope.labels.find(name);
    if (entry == scope.labels.end())
      continue;
    if (Kind kind = labels[entry->second].kind.value_or(Kind::Label);
        kind != Kind::Label)
      return {kind, entry->second};
  }
  return {Kind::Label, labelIn(name, text)};
}

void Scopes::close() {
  Scope scope = std::move(stack.back());
  stack.pop_back();
  for (auto [name, index] : scope.labels) {
    if (labels[index].kind)
      continue;
    uint32_t outer = labelIn(name, labels[index].text);
    labels[index].outer = outer;
  }
}

std::optional<StringRef> Scopes::resolveLabels() {
  for (auto [state, label] : zip(labels, function.labels)) {
    if (state.kind)
      continue;
    const LabelState *meant = &state;
    while (meant->outer)
      meant = &labels[*meant->outer];
    if (meant->kind != Kind::Label)
      return state.text;
    label = function.labels[meant - labels.data()];
  }
  return std::nullopt;
}
