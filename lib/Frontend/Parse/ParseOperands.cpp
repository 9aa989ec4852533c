//===- ParseOperands.cpp - Operands, whatever their instruction -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Frontend/Syntax/SpecialRegisters.h"
#include "Parser.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace ptxjit;
using ast::Operand;
using Kind = Operand::Kind;

/// Up to and including the `;`.
ParseResult Parser::parseOperands(MutableArrayRef<Operand> &operands,
                                  bool takesLabels) {
  expectsLabel = takesLabels;
  SmallVector<Operand, 6> parsed;
  for (bool more = !at(";"), paired = false; more;
       paired = consumeIf("|"), more = paired || consumeIf(",")) {
    if (parseOperand(parsed.emplace_back()))
      return failure();
    parsed.back().paired = paired;
  }
  operands = save(parsed);
  return expect(";");
}

ParseResult Parser::parseOperand(Operand &operand) {
  if (at("{"))
    return parseElements(operand, Kind::Vector, "}");
  if (at("(") && inCall)
    return parseElements(operand, Kind::List, ")");
  if (at("["))
    return parseAddress(operand);
  return failure(parseScalar(operand) || parseAddend(operand));
}

/// `+ constant` after a register.
ParseResult Parser::parseAddend(Operand &operand) {
  if (!at("+") || operand.prefix || operand.text.contains('.') ||
      (!operand.is(Kind::Register) && !operand.is(Kind::Special)))
    return success();
  operand.hasAddend = true;
  return parseOffset(operand.addend);
}

ParseResult Parser::parseElements(Operand &operand, Kind kind,
                                  StringRef close) {
  StringRef first = consume();
  SmallVector<Operand, 8> elements;
  bool isEmpty = kind == Kind::List && at(close);
  if ((!isEmpty &&
       parseList([&] { return parseScalar(elements.emplace_back()); })) ||
      expect(close))
    return failure();
  operand.kind = kind;
  operand.elements = save(elements);
  operand.text = textFrom(first);
  return success();
}

ParseResult Parser::parseAddress(Operand &operand) {
  StringRef first = consume();
  SmallVector<Operand, 3> elements(1);
  if (parseScalar(elements.front()) || parseOffset(operand.value))
    return failure();
  while (consumeIf(",")) {
    Operand &element = elements.emplace_back();
    if (at("{") ? parseElements(element, Kind::Vector, "}")
                : parseScalar(element))
      return failure();
  }
  if (expect("]"))
    return failure();
  operand.unified = consumeIf(".unified");
  operand.kind = Kind::Address;
  operand.elements = save(elements);
  operand.text = textFrom(first);
  return success();
}

/// Makes each element of a texture's `[a, b, c]` an operand of its own.
ParseResult Parser::openBrackets(MutableArrayRef<Operand> &operands) {
  auto *brackets = find_if(operands, [](const Operand &operand) {
    return operand.is(Kind::Address);
  });
  if (brackets == operands.end())
    return error(operands.empty() ? token.text : operands.back().text,
                 "expected a texture or surface in brackets");
  if (brackets->value != 0)
    return error(brackets->text, "a texture or surface takes no offset");
  // A coordinate may be an integer or a float, but has 32 bits.
  for (Operand &element : brackets->elements.back().elements) {
    if (element.is(Kind::Immediate) && element.declaredType == DataType::F64) {
      element.value =
          *Constant{DataType::F64, static_cast<uint64_t>(element.value)}
               .convertTo(DataType::F32);
      element.declaredType = DataType::F32;
    }
  }
  SmallVector<Operand, 8> opened(operands.begin(), brackets);
  append_range(opened, brackets->elements);
  opened.append(brackets + 1, operands.end());
  operands = save(opened);
  return success();
}

/// Adds `+ constant` or `- constant`, if one follows.
ParseResult Parser::parseOffset(int64_t &offset) {
  int64_t addend = 0;
  if (at("-") &&
      diagnostics.loose(token.text, "an offset starts with '+'; write '+-'"))
    return failure();
  if ((at("+") || at("-")) && parseInteger(addend))
    return failure();
  offset = static_cast<int64_t>(static_cast<uint64_t>(offset) + addend);
  return success();
}

static bool isName(const Token &token) {
  return token.kind == Token::Name && token.text != "WARP_SZ";
}

ParseResult Parser::parseScalar(Operand &operand) {
  StringRef first = token.text;
  if ((at("!") || at("-")) && isName(peek()))
    operand.prefix = consume().front();
  if (isName(token)) {
    if (parseNamed(operand))
      return failure();
    if (operand.prefix && !operand.is(Kind::Register))
      return error(textFrom(first), "only a register can be negated");
  } else {
    if (!at(Token::Number) && !at(Token::Name) &&
        !is_contained<StringRef>({"(", "-", "+", "!", "~"}, first))
      return expected("an operand");
    Constant constant;
    if (parseConstant(constant))
      return failure();
    operand.kind = Kind::Immediate;
    operand.declaredType = constant.type;
    operand.value = static_cast<int64_t>(constant.bits);
  }
  operand.text = textFrom(first);
  return success();
}

ast::Symbol *Parser::lookUpSymbol(StringRef name) {
  ast::Symbol *symbol = scopes ? scopes->lookUp(name).variable : nullptr;
  return symbol ? symbol : module.symbols.lookup(name);
}

Scopes::Binding Parser::lookUpInFunction(StringRef name) {
  if (Scopes::Binding binding = scopes->lookUp(name); binding.variable)
    return binding;
  auto *variable =
      dyn_cast_if_present<ast::Variable>(module.symbols.lookup(name));
  return variable && variable->space == ast::Space::Reg
             ? scopes->import(*variable)
             : Scopes::Binding();
}

ParseResult Parser::undeclared(StringRef name) {
  (void)error(name, quote(name) + " is not declared");
  // Compilers number their registers, so this may be a special one.
  if (name.starts_with("%") && !isDigit(name.back()))
    culprit = Culprit::UnknownWord;
  auto [range, count] = scopes ? scopes->findRangeFor(name)
                               : std::pair<const ast::Variable *, uint32_t>();
  if (range && count)
    return diagnostics.note(range->text, "this declares " + range->name +
                                             "0 to " + range->name +
                                             Twine(count - 1));
  return failure();
}

/// Sets the row and, for a numbered register, the number.
static bool findSpecial(StringRef name, Operand &operand) {
  for (auto [index, special] : enumerate(getSpecialRegisters())) {
    StringRef rest = name;
    unsigned number = 0;
    auto [prefix, suffix] = special.name.split('#');
    if (!rest.consume_front(prefix) ||
        (special.count && (rest.consumeInteger(10, number) ||
                           number - special.firstNumber >= special.count)) ||
        rest != suffix)
      continue;
    operand.index = index;
    operand.value = number;
    return true;
  }
  return false;
}

ParseResult Parser::parseNamed(Operand &operand) {
  operand.text = consume();
  auto [name, suffix] = operand.text.split('.');
  if (operand.text == "_")
    return success();
  Scopes::Binding binding = lookUpInFunction(name);
  if (binding.variable && binding.variable->space == ast::Space::Reg)
    return resolveRegister(operand, binding, suffix);
  ast::Symbol *symbol =
      binding.variable ? binding.variable : module.symbols.lookup(name);
  if (!symbol && findSpecial(name, operand))
    return resolveSpecial(operand, suffix);
  if (!symbol) {
    if (!expectsLabel || !suffix.empty())
      return undeclared(name);
    std::tie(operand.kind, operand.index) = scopes->useLabel(name, name);
    // Only a branch can name a label before it is defined.
    return inCall && operand.is(Kind::Label) ? undeclared(name) : success();
  }

  function->uses.insert(symbol);
  auto *variable = dyn_cast<ast::Variable>(symbol);
  if (!suffix.empty())
    return error(operand.text, "only a register can have a selector");
  operand.kind = Kind::Symbol;
  operand.symbol = symbol;
  if (!variable) {
    auto *named = cast<ast::Function>(symbol);
    named->addressTaken |= !inCall;
    return named->isKernel && !inCall ? require(name, kKernelAddresses)
                                      : success();
  }
  operand.hasAddend = at("+");
  return at("[") ? parseSubscript(operand, *variable)
                 : parseOffset(operand.value);
}

/// `array[constant]`, `array[register]` or `array[register + constant]`.
ParseResult Parser::parseSubscript(Operand &operand,
                                   const ast::Variable &array) {
  consume();
  int64_t index = 0;
  if (isName(token)) {
    Scopes::Binding binding = lookUpInFunction(token.text);
    const ast::Variable *variable = binding.variable;
    if (!variable || variable->space != ast::Space::Reg ||
        variable->vectorLength > 1 || variable->type.isFloat() ||
        variable->type.bits() < 8)
      return expected("an integer register or a constant");
    Operand element;
    element.text = consume();
    if (resolveRegister(element, binding, "") || parseOffset(index))
      return failure();
    element.type = element.declaredType;
    operand.elements = save(element);
  } else if (parseInteger(index)) {
    return failure();
  }
  operand.value = static_cast<int64_t>(index * array.elementSize());
  operand.subscripted = true;
  return expect("]");
}

/// The element that `.x` to `.w`, or `.r` to `.a`, selects; or `npos`.
static size_t componentOf(StringRef suffix) {
  size_t position =
      suffix.size() == 1 ? StringRef("xyzwrgba").find(suffix) : StringRef::npos;
  return position == StringRef::npos ? position : position % 4;
}

void Parser::expandVector(Operand &operand, unsigned length) {
  SmallVector<Operand, 4> elements(length, operand);
  for (auto [index, element] : enumerate(elements)) {
    if (element.is(Kind::Register))
      element.index += index;
    else
      element.value = static_cast<int64_t>(index);
  }
  operand.kind = Kind::Vector;
  operand.elements = save(elements);
}

ParseResult Parser::resolveRegister(Operand &operand, Scopes::Binding binding,
                                    StringRef suffix) {
  unsigned length = binding.variable->vectorLength;
  operand.kind = Kind::Register;
  operand.index = binding.index;
  operand.declaredType = binding.variable->type;
  if (operand.declaredType == DataType::None)
    return error(operand.text,
                 "a register cannot hold a texture, sampler or surface");
  constexpr size_t kMaxSelector = 5;
  if (length == 1 && suffix.size() <= kMaxSelector)
    operand.selectorLength = suffix.size();
  else if (suffix.empty())
    expandVector(operand, length);
  else if (componentOf(suffix) < length)
    operand.index += componentOf(suffix);
  else
    return error(operand.text, quote(operand.text.split('.').first) +
                                   " has no element " + quote(suffix));
  return success();
}

ParseResult Parser::resolveSpecial(Operand &operand, StringRef suffix) {
  const SpecialRegister &special = getSpecialRegisters()[operand.index];
  function->usesReservedShared |= special.name.starts_with("%reserved_smem");
  function->usesGridBarrier |= operand.text == "%envreg2";
  function->readsClusterRank |= special.name == "%cluster_ctarank";
  operand.kind = Kind::Special;
  operand.declaredType = special.type;
  if (require(operand.text, special.since))
    return failure();
  if (suffix.empty()) {
    if (special.isVector)
      expandVector(operand, 4);
    return success();
  }
  if (!special.isVector || componentOf(suffix) == StringRef::npos)
    return error(operand.text,
                 quote(special.name) + " has no element " + quote(suffix));
  operand.value = static_cast<int64_t>(componentOf(suffix));
  return success();
}
