//===- ParseBody.cpp - The statements of a function -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Frontend/Syntax/Calls.h"
#include "OperandChecker.h"
#include "Parser.h"

#include "llvm/ADT/SmallString.h"

using namespace llvm;
using namespace ptxjit;
using Kind = ast::Operand::Kind;

ParseResult Parser::parseBody() {
  ast::Signature &signature = function->signature;
  for (ast::Variable *parameter :
       concat<ast::Variable *>(signature.results, signature.params)) {
    if (const ast::Variable *earlier = scopes->declare(*parameter, {}))
      return redeclared(parameter->text, *earlier);
    function->uses.insert(parameter);
  }
  source = nullptr;
  sourcePlaces.clear();
  do {
    if (consumeIf("{")) {
      if (scopes->depth() > kMaxNesting)
        return error(token.text, "scopes nest too deeply");
      scopes->open();
    } else if (consumeIf("}")) {
      scopes->close();
    } else if (parseStatement()) {
      return failure();
    }
  } while (scopes->depth() > 1);
  if (std::optional<StringRef> label = scopes->resolveLabels())
    return error(*label, "there is no label " + quote(*label));
  return success();
}

ParseResult Parser::parseStatement() {
  if (at(Token::Name) && !token.text.contains('.') && peek().text == ":")
    return parseLabel();
  if (at(Token::Name) || at("@")) {
    ast::Instruction instruction;
    if (!parseGuard(instruction) && !parseInstruction(instruction))
      return success();
    culprit = std::max(culprit, Culprit::Statement);
    return failure();
  }
  if (consumeIf(".loc"))
    return parseLocation();
  if (at(".loc_intermediate")) {
    uint32_t ignored = 0;
    return failure(consumeSince({.version = 94}) || parseCount(ignored) ||
                   parseCount(ignored) || parseCount(ignored));
  }
  if (consumeIf(".file"))
    return parseFile();
  ast::Position position = token.position;
  if (at(".pragma"))
    return parsePragma([&](uint32_t count) {
      function->unrollHints.push_back(
          {static_cast<uint32_t>(function->body.size()), count, position});
    });
  if (consumeIf(".target"))
    return parseTarget();
  if (consumeIf(";"))
    return success();
  bool isExtern = consumeIf(".extern");
  if (at(".func"))
    return parseFunction();
  if (atSpace())
    return parseVariables(isExtern);
  culprit = Culprit::Statement;
  return expected("an instruction, a declaration or '}'");
}

ParseResult Parser::parseLocation() {
  auto parsePlace = [&](ast::SourcePlace &place) -> ParseResult {
    return failure(parseCount(place.file) || parseCount(place.position.line) ||
                   parseCount(place.position.column));
  };
  auto getLast = [&](const ast::SourcePlace &place) -> ast::SourcePlace *& {
    return sourcePlaces[{place.file, place.position.line,
                         place.position.column}];
  };
  ast::SourcePlace place, call;
  if (parsePlace(place))
    return failure();
  if (consumeIf(",")) {
    if (require(token.text, {.version = 70}) || expect("function_name") ||
        skipPast("inlined_at") || parsePlace(call))
      return failure();
    place.caller = getLast(call);
    if (!place.caller)
      place.caller = new (module.allocator) ast::SourcePlace(call);
  }
  source = getLast(place) = new (module.allocator) ast::SourcePlace(place);
  return success();
}

ParseResult Parser::parseLabel() {
  StringRef name = consume();
  consume();
  Kind kind = Kind::Label;
  if (at(".branchtargets"))
    kind = Kind::BranchTargets;
  else if (at(".calltargets") || at(".callprototype"))
    kind = Kind::CallTargets;
  std::optional<uint32_t> label = scopes->defineLabel(name, kind);
  if (!label)
    return error(name, "there is already a label " + quote(name));
  if (kind == Kind::CallTargets && require(token.text, {20, 21}))
    return failure();
  if (consumeIf(".branchtargets"))
    return parseBranchTargets(*label);
  if (consumeIf(".callprototype"))
    return parsePrototype();
  if (!consumeIf(".calltargets"))
    return success();
  // A call's own operands say which functions fit it, so no list is kept.
  auto parseTarget = [&]() -> ParseResult {
    if (!isa_and_present<ast::Function>(module.symbols.lookup(token.text)))
      return expected("the name of a function");
    consume();
    return success();
  };
  return failure(parseList(parseTarget) || expect(";"));
}

ParseResult Parser::parseBranchTargets(uint32_t label) {
  auto addTarget = [&](StringRef name, StringRef text) -> ParseResult {
    auto [kind, target] = scopes->useLabel(name, text);
    function->labels[label].targets.push_back(target);
    return kind == Kind::Label
               ? success()
               : error(text, "expected the label of an instruction");
  };
  auto parseTarget = [&]() -> ParseResult {
    StringRef name;
    uint32_t count = 0;
    if (parseName(name))
      return failure();
    if (!consumeIf("<"))
      return addTarget(name, name);
    if (parseCount(count, 1) || expect(">"))
      return failure();
    return expandRange(name, count, [&](StringRef numbered) {
      return addTarget(numbered, textFrom(name));
    });
  };
  return failure(parseList(parseTarget) || expect(";"));
}

ParseResult Parser::parsePrototype() {
  ast::Function prototype;
  if (parseParameters(prototype.signature.results, /*isKernel=*/false) ||
      expect("_") ||
      parseParameters(prototype.signature.params, /*isKernel=*/false))
    return failure();
  return failure(parseFunctionDirectives(prototype) || expect(";"));
}

ParseResult Parser::parseGuard(ast::Instruction &instruction) {
  if (!consumeIf("@"))
    return success();
  ast::Operand guard;
  expectsLabel = false;
  if (parseScalar(guard))
    return failure();
  if ((!guard.is(Kind::Register) && !guard.is(Kind::Special)) ||
      guard.declaredType != DataType::Pred || guard.prefix == '-' ||
      guard.selectorLength)
    return error(guard.text, "a guard must be a predicate register, but " +
                                 quote(guard.text) + " is not");
  guard.type = DataType::Pred;
  instruction.guard = save(guard).data();
  return success();
}

ParseResult Parser::parseInstruction(ast::Instruction &instruction) {
  if (!at(Token::Name))
    return expected("an instruction");
  instruction.position = token.position;
  instruction.source = source;
  // Blanks may stand between modifiers.
  StringRef first = consume();
  SmallString<64> spelling(first);
  while (at(Token::Directive))
    spelling += consume();
  StringRef text = textFrom(first);

  ArrayRef<Candidate> candidates = matcher.match(spelling, text);
  if (candidates.empty()) {
    culprit = Culprit::UnknownWord;
    return failure();
  }
  const Candidate &front = candidates.front();
  if (front.syntax->open) {
    if (!front.opcode->row->emit)
      markUnsupported(*function, text, quote(spelling));
    return failure(matcher.applyRules(front, instruction, text) ||
                   skipPast(";"));
  }

  inCall = front.opcode->mnemonic == "call";
  bool takesLabels =
      any_of(front.syntax->operands, [](const OperandPattern &pattern) {
        return pattern.form == OperandPattern::Form::Label ||
               pattern.form == OperandPattern::Form::Any;
      });
  MutableArrayRef<ast::Operand> operands;
  bool takesHandle =
      any_of(front.syntax->operands, [](const OperandPattern &pattern) {
        return pattern.form == OperandPattern::Form::Handle;
      });
  if (parseOperands(operands, takesLabels) ||
      (takesHandle && openBrackets(operands)))
    return failure();
  instruction.operands = operands;
  const Candidate *chosen = checkOperands(
      candidates, operands, text, module, diagnostics, [&](StringRef name) {
        const ast::Variable *variable = scopes->lookUp(name).variable;
        return variable ? variable->text : StringRef();
      });
  if (!chosen)
    return failure();
  instruction.opcode = chosen->opcode;
  return failure(finishInstruction(instruction, text) ||
                 matcher.applyRules(*chosen, instruction, text));
}

ParseResult Parser::finishInstruction(const ast::Instruction &instruction,
                                      StringRef text) {
  const Row &row = *instruction.opcode->row;
  if (std::string problem = row.check ? row.check(instruction, module) : "";
      !problem.empty())
    return error(text, problem);
  if (!row.emit)
    markUnsupported(*function, text, quote(text));
  for (const ast::Operand &operand : instruction.operands)
    if (operand.hasAddend &&
        any_of(std::array{operand.type, operand.declaredType},
               [](DataType type) {
                 return type.isFloat() || type == DataType::Pred;
               }))
      markUnsupported(*function, operand.text,
                      "adding a constant to a float or a predicate");
  if (module.mapsF64ToF32 &&
      is_contained(instruction.opcode->types, DataType::F64))
    markUnsupported(*function, text, quote(text) + " under 'map_f64_to_f32'");
  if (std::optional<CallSite> site =
          inCall ? CallSite::get(instruction) : std::nullopt;
      site && !site->getFunction())
    function->indirectCalls.push_back(function->body.size());
  function->body.push_back(instruction);
  return success();
}
