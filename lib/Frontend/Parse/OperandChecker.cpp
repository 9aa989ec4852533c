//===- OperandChecker.cpp - Fits operands to a row ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "OperandChecker.h"
#include "Frontend/Syntax/SpecialRegisters.h"
#include "Frontend/Syntax/TokenParser.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace ptxjit;
using ast::Operand;
using Kind = Operand::Kind;

namespace {

struct Problem {
  /// Null if it is about the whole instruction.
  const Operand *operand = nullptr;
  std::string message;
};

/// One attempt to fit operands to one row. It changes nothing but their names
/// and types, which the next attempt overwrites.
class Attempt {
public:
  Attempt(const Candidate &candidate, StringRef text)
      : candidate(candidate), text(text) {}

  bool run(MutableArrayRef<Operand> operands);

  const Candidate &candidate;
  Problem problem;
  /// How far it got, to tell which row the program meant.
  unsigned progress = 0;
  SmallVector<Problem, 0> looseness;

private:
  bool checkCount(ArrayRef<Operand> operands);
  bool check(Operand &operand, const OperandPattern &pattern);
  bool checkVector(Operand &operand, const OperandPattern &pattern);
  bool checkScalar(Operand &operand, const OperandPattern &pattern);
  bool checkRegister(const Operand &operand, const OperandPattern &pattern);
  bool checkImmediate(const Operand &operand, const OperandPattern &pattern);
  bool checkName(const Operand &operand, const OperandPattern &pattern);
  bool checkSpecial(const Operand &operand, const OperandPattern &pattern);
  bool checkAddress(const Operand &operand, const OperandPattern &pattern);
  bool checkTensor(Operand &operand, OperandPattern pattern);
  SmallVector<ast::Space, 2> getSpaces() const;
  bool checkHandle(Operand &operand, const OperandPattern &pattern);
  Problem needs(const Operand &operand, const Twine &what) const;
  bool fail(const Operand &operand, const Twine &what) {
    problem = needs(operand, what);
    return false;
  }
  /// For what has a meaning, but NVIDIA's tools refuse.
  void tolerate(const Operand &operand, const Twine &what) {
    looseness.push_back(needs(operand, what));
  }

  StringRef text;
  bool isInVector = false;
};

} // namespace

static std::string describe(const Operand &operand) {
  std::string name = quote(operand.text);
  if (operand.is(Kind::Register) || operand.is(Kind::Special))
    return name + " is ." + operand.declaredType.name().str();
  if (operand.is(Kind::Label))
    return name + " is not declared";
  return "found " + name;
}

Problem Attempt::needs(const Operand &operand, const Twine &what) const {
  return {
      &operand,
      (quote(text) + " needs " + what + ", but " + describe(operand)).str()};
}

bool Attempt::checkRegister(const Operand &operand,
                            const OperandPattern &pattern) {
  DataType has = operand.declaredType;
  DataType wanted = operand.type;
  if (operand.prefix && (operand.prefix != pattern.prefix ||
                         (operand.prefix == '!' && has != DataType::Pred)))
    return fail(operand, "an operand without '" + Twine(operand.prefix) + "'");
  if (operand.selectorLength && !pattern.takesSelector)
    return fail(operand, "an operand without a selector");
  if (has == wanted)
    return true;
  if (wanted == DataType::Pred)
    return fail(operand, "a predicate");
  bool wider = pattern.takesWider && has.bits() > wanted.bits() &&
               (!wanted.isFloat() || has.isBits());
  if (has.bits() != wanted.bits() && !wider)
    return fail(operand, "a " + Twine(wanted.bits()) + "-bit operand");
  if (has.isBits() || wanted.isBits())
    return true;
  if (has.isInteger() && wanted.isInteger() && wanted.elements() == 1)
    return true;
  // NVIDIA's tools let these two pass as well.
  if (has == DataType::F16x2 && wanted.isInteger() &&
      pattern.type == DataType::None)
    return true;
  if (isInVector && has.isInteger() &&
      is_contained({DataType::F16, DataType::F32, DataType::F64}, wanted))
    return true;
  // The bits are taken as they are.
  Problem &loose = looseness.emplace_back(
      needs(operand, "a ." + wanted.name() + " operand"));
  loose.message +=
      "; declare it .b" + std::to_string(has.bits()) + " to use its bits";
  return true;
}

bool Attempt::checkImmediate(const Operand &operand,
                             const OperandPattern &pattern) {
  Constant constant{operand.declaredType, static_cast<uint64_t>(operand.value)};
  // In a mask, a policy and the like, a float stands for its bits.
  if (pattern.type.isInteger() && !pattern.type.isBits() &&
      constant.type.isFloat() && constant.type.bits() == pattern.type.bits())
    tolerate(operand, "an integer");
  else if (!constant.convertTo(operand.type))
    return fail(operand, "a ." + operand.type.name() + " operand");
  if (operand.type.elements() > 1)
    tolerate(operand, "a register");
  if (operand.type.isFloat() && !constant.type.isFloat())
    looseness.emplace_back(needs(operand, "a floating-point constant"))
        .message += "; write '" + std::to_string(operand.value) + ".0'";
  return true;
}

/// The state space that `word` names, if it does.
static std::optional<ast::Space> spaceNamed(StringRef word) {
  return StringSwitch<std::optional<ast::Space>>(word.split(':').first)
      .Case("global", ast::Space::Global)
      .Case("const", ast::Space::Const)
      .Case("shared", ast::Space::Shared)
      .Case("local", ast::Space::Local)
      .Case("param", ast::Space::Param)
      .Default(std::nullopt);
}

SmallVector<ast::Space, 2> Attempt::getSpaces() const {
  SmallVector<ast::Space, 2> spaces;
  for (const ast::Opcode::Modifier &modifier : candidate.opcode->modifiers)
    if (std::optional<ast::Space> space = spaceNamed(modifier.word))
      spaces.push_back(*space);
  return spaces;
}

bool Attempt::checkSpecial(const Operand &operand,
                           const OperandPattern &pattern) {
  DataType has = operand.declaredType;
  DataType wanted = operand.type;
  if (has == DataType::Pred
          ? wanted != DataType::Pred
          : wanted.isFloat() || wanted.bits() < 8 || wanted.bits() > has.bits())
    return fail(operand, "a ." + wanted.name() + " operand");
  if (wanted.bits() < has.bits() && !pattern.takesWider &&
      !getSpecialRegisters()[operand.index].wasNarrower)
    tolerate(operand, "a " + Twine(wanted.bits()) + "-bit operand");
  return true;
}

/// A special register, or the address of a variable or function.
bool Attempt::checkName(const Operand &operand, const OperandPattern &pattern) {
  DataType wanted = operand.type;
  // A sum is a value like any other.
  if (!pattern.takesNames && !operand.hasAddend) {
    problem = {&operand, quote(text) + " cannot take " + quote(operand.text) +
                             "; 'mov' it to a register first"};
    return false;
  }
  if (operand.is(Kind::Special))
    return checkSpecial(operand, pattern);
  const auto *variable = dyn_cast<ast::Variable>(operand.symbol);
  unsigned least = variable && variable->space == ast::Space::Global ? 64 : 16;
  if (wanted.isFloat() || wanted.bits() < least || wanted.bits() > 64) {
    problem = {&operand, "the address of " + quote(operand.symbol->name) +
                             " does not fit ." + wanted.name().str()};
    return false;
  }
  SmallVector<ast::Space, 2> spaces = getSpaces();
  // A parameter of a function is in local memory once its address is taken.
  if (pattern.takesNames && variable &&
      variable->space != ast::Space::CallParam && !spaces.empty() &&
      !is_contained(spaces, variable->space))
    tolerate(operand, "a variable of its state space");
  return true;
}

bool Attempt::checkScalar(Operand &operand, const OperandPattern &pattern) {
  operand.type = pattern.typeIn(*candidate.opcode);
  if (operand.is(Kind::Sink) && pattern.takesSink)
    return true;
  if (pattern.isWritten() && operand.hasAddend)
    return fail(operand, "a register to write, with nothing added");
  if (operand.is(Kind::Register))
    return checkRegister(operand, pattern);
  if (pattern.isWritten()) {
    tolerate(operand, "a register to write");
    return operand.is(Kind::Sink) || fail(operand, "a register to write");
  }
  if (operand.is(Kind::Immediate))
    return checkImmediate(operand, pattern);
  if (operand.is(Kind::Special) || operand.is(Kind::Symbol))
    return checkName(operand, pattern);
  return fail(operand, "a register or a constant");
}

bool Attempt::checkVector(Operand &operand, const OperandPattern &pattern) {
  using Count = OperandPattern::Count;
  size_t length = pattern.count == Count::FromModifier
                      ? candidate.opcode->vectorLength
                      : pattern.length;
  bool anyLength = pattern.count == Count::Any;
  bool isDiscarded =
      operand.is(Kind::Sink) && pattern.takesSink && pattern.isWritten();
  if (!operand.is(Kind::Vector) && (length == 1 || anyLength || isDiscarded))
    return checkScalar(operand, pattern);
  if (!operand.is(Kind::Vector) ||
      (operand.elements.size() != length && !anyLength))
    return fail(operand, length == 1 ? Twine("one value")
                                     : "a vector of " + Twine(length));
  ++progress;
  operand.type = pattern.typeIn(*candidate.opcode);
  // Some of the results may be discarded, but not all.
  OperandPattern each = pattern;
  each.takesSink |= pattern.isWritten() &&
                    any_of(operand.elements, [](const Operand &element) {
                      return !element.is(Kind::Sink);
                    });
  SaveAndRestore enterVector(isInVector, true);
  unsigned width = 0;
  for (Operand &element : operand.elements) {
    if (!checkScalar(element, each))
      return false;
    if (!element.is(Kind::Register))
      continue;
    if (width && width != element.declaredType.bits())
      tolerate(element, "registers of one size in a vector");
    width = element.declaredType.bits();
  }
  return true;
}

bool Attempt::checkAddress(const Operand &operand,
                           const OperandPattern &pattern) {
  if (!operand.subscripted &&
      (!operand.is(Kind::Address) || operand.elements.size() != 1))
    return fail(operand, "an address, such as '[a]' or '[a+4]'");
  const Operand &base =
      operand.subscripted ? operand : operand.elements.front();
  SmallVector<ast::Space, 2> spaces = getSpaces();
  bool windowed = any_of(
      spaces, [](ast::Space space) { return space != ast::Space::Global; });
  if (operand.unified && (windowed || candidate.opcode->mnemonic == "st"))
    tolerate(operand, "an address without '.unified'");

  if (base.is(Kind::Register)) {
    bool mayBeNarrow = windowed || pattern.type == DataType::B32;
    DataType type = base.declaredType;
    if (type.isFloat() || type.bits() > 64 ||
        type.bits() < (mayBeNarrow ? 8 : 64) || base.prefix ||
        base.selectorLength)
      return fail(base, mayBeNarrow ? "an integer address"
                                    : "a 64-bit integer address");
    return true;
  }
  if (base.is(Kind::Immediate)) {
    if (!is_contained(spaces, ast::Space::Local))
      tolerate(base, "a register or a variable as an address");
    return !base.declaredType.isFloat() || fail(base, "an integer address");
  }
  const auto *variable = dyn_cast_if_present<ast::Variable>(base.symbol);
  if (!variable)
    return fail(base, "a register or a variable as an address");
  ast::Space space = variable->space == ast::Space::CallParam
                         ? ast::Space::Param
                         : variable->space;
  if (spaces.empty() && space == ast::Space::Const)
    tolerate(base, "'.const' for a constant variable");
  if (spaces.empty() ? space != ast::Space::Param : is_contained(spaces, space))
    return true;
  problem = {&base, quote(variable->name) + " is not in the state space of " +
                        quote(text)};
  return false;
}

bool Attempt::checkTensor(Operand &operand, OperandPattern pattern) {
  if (!operand.is(Kind::Address) || operand.elements.size() != 2 ||
      !operand.elements.back().is(Kind::Vector))
    return fail(operand, "a tensor map and coordinates, such as '[m, {x, y}]'");
  const Operand &map = operand.elements.front();
  if (map.is(Kind::Register) ? map.declaredType.bits() != 64
                             : !isa_and_present<ast::Variable>(map.symbol))
    return fail(map, "the 64-bit address of a tensor map");
  pattern.count = OperandPattern::Count::Any;
  return checkVector(operand.elements.back(), pattern);
}

static bool mayBeHandle(const Operand &operand) {
  return operand.is(Kind::Symbol) ||
         (operand.is(Kind::Register) && operand.declaredType.bits() == 64);
}

bool Attempt::checkHandle(Operand &operand, const OperandPattern &pattern) {
  if (operand.is(Kind::Register))
    return checkScalar(operand, pattern);
  operand.type = pattern.type;
  const auto *variable = dyn_cast_if_present<ast::Variable>(operand.symbol);
  auto kind = variable ? variable->referenceKind : std::nullopt;
  if (!kind || operand.value != 0 || !operand.elements.empty())
    return fail(operand, "a reference or a 64-bit register");
  return kind == pattern.referenceKind.value_or(*kind) ||
         fail(operand, "another kind of reference");
}

bool Attempt::check(Operand &operand, const OperandPattern &pattern) {
  using Form = OperandPattern::Form;
  operand.name = pattern.name;
  switch (pattern.form) {
  case Form::Value:
    return pattern.count == OperandPattern::Count::Scalar
               ? checkScalar(operand, pattern)
               : checkVector(operand, pattern);
  case Form::Address:
    return checkAddress(operand, pattern);
  case Form::Tensor:
    return checkTensor(operand, pattern);
  case Form::Handle:
    return checkHandle(operand, pattern);
  case Form::Immediate:
    operand.type = pattern.type;
    return (operand.is(Kind::Immediate) && !operand.declaredType.isFloat()) ||
           fail(operand, "an integer constant");
  case Form::Label:
    return operand.is(Kind::Label) || fail(operand, "a label");
  case Form::Any:
    operand.type = operand.declaredType;
    return true;
  }
  llvm_unreachable("unknown form of operand");
}

/// Compares the number of operands; a pair counts as one.
bool Attempt::checkCount(ArrayRef<Operand> operands) {
  size_t given = count_if(
      operands, [](const Operand &operand) { return !operand.paired; });
  size_t least = 0;
  size_t most = 0;
  for (const OperandPattern &pattern : candidate.syntax->operands) {
    most += !pattern.paired;
    least += !pattern.paired && !pattern.optional;
  }
  if (given >= least && given <= most)
    return true;
  std::string range = std::to_string(least) +
                      (most > least ? " to " + std::to_string(most) : "");
  problem = {nullptr, quote(text) + " takes " + range +
                          (range == "1" ? " operand" : " operands") +
                          ", but has " + std::to_string(given)};
  return false;
}

bool Attempt::run(MutableArrayRef<Operand> operands) {
  if (candidate.syntax->open)
    return true;
  if (!checkCount(operands))
    return false;
  ArrayRef<OperandPattern> patterns = candidate.syntax->operands;
  for (auto [index, pattern] : enumerate(patterns)) {
    ++progress;
    bool present =
        !operands.empty() && operands.front().paired == pattern.paired;
    // An optional operand is there only if those that must follow it are too.
    if (present && pattern.optional && !pattern.paired)
      present = std::cmp_greater(
          operands.size(),
          count_if(patterns.drop_front(index), [](const OperandPattern &later) {
            return !later.optional;
          }));
    if (present && pattern.optional &&
        pattern.form == OperandPattern::Form::Handle)
      present = mayBeHandle(operands.front());
    if (present) {
      if (!check(operands.consume_front(), pattern))
        return false;
    } else if (!pattern.optional) {
      problem = {nullptr,
                 quote(text) + (pattern.paired
                                    ? " needs a pair of results, written 'd|p'"
                                    : " takes no pair of operands there")};
      return false;
    }
  }
  if (!operands.empty())
    problem = {nullptr, quote(text) + " takes no pair of operands there"};
  return operands.empty();
}

/// Turns constants into the types that they were given.
static void convertImmediates(MutableArrayRef<Operand> operands) {
  for (Operand &operand : operands) {
    if (operand.is(Kind::Vector))
      convertImmediates(operand.elements);
    if (!operand.is(Kind::Immediate) || operand.type == DataType::None)
      continue;
    Constant constant{operand.declaredType,
                      static_cast<uint64_t>(operand.value)};
    operand.value = static_cast<int64_t>(
        constant.convertTo(operand.type).value_or(constant.bits));
  }
}

/// Rewrites `array[index]` as `[array[index]]` where an address is wanted.
static void wrapSubscripts(MutableArrayRef<Operand> operands,
                           const RowSyntax &syntax, ast::Module &module) {
  for (Operand &operand : operands) {
    if (!operand.subscripted ||
        none_of(syntax.operands, [&](const OperandPattern &pattern) {
          return pattern.name == operand.name &&
                 pattern.form == OperandPattern::Form::Address;
        }))
      continue;
    Operand *base = new (module.allocator) Operand(operand);
    operand.kind = Kind::Address;
    operand.value = 0;
    operand.elements = *base;
  }
}

const Candidate *ptxjit::checkOperands(ArrayRef<Candidate> candidates,
                                       MutableArrayRef<Operand> operands,
                                       StringRef text, ast::Module &module,
                                       Diagnostics &diagnostics,
                                       FindDeclaration findDeclaration) {
  Problem nearest;
  unsigned progress = 0;
  for (const Candidate &candidate : candidates) {
    Attempt attempt(candidate, text);
    if (!attempt.run(operands)) {
      if (nearest.message.empty() || attempt.progress > progress) {
        nearest = std::move(attempt.problem);
        progress = attempt.progress;
      }
      continue;
    }
    for (const Problem &loose : attempt.looseness)
      if (diagnostics.loose(loose.operand->text, loose.message))
        return nullptr;
    convertImmediates(operands);
    wrapSubscripts(operands, *candidate.syntax, module);
    return &candidate;
  }
  const Operand *culprit = nearest.operand;
  (void)diagnostics.error(culprit ? culprit->text : text, nearest.message);
  if (culprit && culprit->is(Kind::Register)) {
    StringRef name = culprit->text.ltrim("!- \t").split('.').first;
    if (StringRef declaration = findDeclaration(name); !declaration.empty())
      (void)diagnostics.note(declaration, quote(name) + " is declared here");
  }
  return nullptr;
}
