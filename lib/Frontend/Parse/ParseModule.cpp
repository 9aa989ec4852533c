//===- ParseModule.cpp - The directives of module scope -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Parser.h"
#include "ptxjit/Frontend/Version.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace ptxjit;

static constexpr unsigned kNewestMajorVersion = kNewestKnownVersion / 10;

ParseResult Parser::parseModule() {
  if (parseVersion())
    return failure();
  if (!at(".target"))
    return expected("'.target'");
  while (!at(Token::End))
    if (parseTopLevel())
      return failure();
  module.target = newestTarget.target;
  module.targetIsSpecific = newestTarget.isSpecific;
  return checkSomeKernelIsLeft();
}

ParseResult Parser::parseVersion() {
  if (!consumeIf(".version"))
    return diagnostics.error(
        token.text, "expected '.version', which every PTX module starts with",
        ParseError::Kind::NotPtx);
  auto [majorText, minorText] = token.text.split('.');
  unsigned major = 0;
  unsigned minor = 0;
  if (majorText.getAsInteger(10, major) || minorText.getAsInteger(10, minor) ||
      major == 0)
    return expected("a version such as 7.8");
  if (major > kNewestMajorVersion || minor > 9)
    return diagnostics.error(token.text,
                             "PTX " + token.text +
                                 " is not a known version; the newest is " +
                                 Twine(kNewestMajorVersion) + ".x",
                             ParseError::Kind::FutureVersion);
  module.version = (major * 10) + minor;
  StringRef text = consume();
  if (isReleasedVersion(module.version))
    return success();
  return diagnostics.loose(text, "there is no PTX " + text,
                           ParseError::Kind::FutureVersion);
}

ParseResult Parser::retire(StringRef text, unsigned version) {
  if (module.version < version)
    return success();
  return diagnostics.loose(text, quote(text) + " is gone from PTX " +
                                     spellVersion(version) + " on");
}

ParseResult Parser::parseArchitecture() {
  StringRef name = token.text;
  if (!name.consume_front("sm_") && !name.consume_front("compute_"))
    return expected("a target such as sm_80");
  StringRef letter = name;
  if (letter.consumeInteger(10, module.target) ||
      !is_contained<StringRef>({"", "a", "f"}, letter))
    return expected("a target such as sm_80");
  module.targetIsSpecific = !letter.empty();
  newestTarget.raiseTo({module.target, 0, module.targetIsSpecific});
  if (std::optional<unsigned> version = findFirstVersion(name))
    return consumeSince({.version = *version});
  StringRef text = consume();
  return module.version > kNewestKnownVersion
             ? success()
             : diagnostics.loose(text, "there is no target " + quote(text));
}

ParseResult Parser::parseTarget() {
  StringRef first = token.text;
  auto parseOne = [&]() -> ParseResult {
    if (consumeIf("debug") || consumeIf("texmode_unified"))
      return success();
    if (consumeIf("texmode_independent")) {
      module.hasIndependentSamplers = true;
      return success();
    }
    // It changes what every `.f64` instruction means, so it cannot be ignored.
    if (consumeIf("map_f64_to_f32")) {
      module.mapsF64ToF32 = true;
      return success();
    }
    return parseArchitecture();
  };
  if (parseList(parseOne))
    return failure();
  return module.target ? success()
                       : error(first, "expected a target such as sm_80");
}

ParseResult Parser::parseAddressSize() {
  if (at("32"))
    return error(
        token.text,
        "32-bit addresses are not supported; compile for a 64-bit host");
  return expect("64");
}

ParseResult Parser::parseTopLevel() {
  if (consumeIf(".target"))
    return parseTarget();
  if (at(".address_size"))
    return failure(consumeSince({.version = 23}) || parseAddressSize());
  if (consumeIf(".file"))
    return parseFile();
  if (consumeIf(".loc"))
    return parseLocation();
  // Debug sections hold only data, so the first closing brace ends them.
  if (at(".section"))
    return failure(consumeSince({.version = 20}) || skipPast("}"));
  if (at(".nv_intermediate_source_section"))
    return failure(consumeSince({.version = 94}) || skipBraces());
  if (consumeIf(".metadata_section"))
    return skipBraces();
  if (at(".alias"))
    return failure(consumeSince({30, 63}) || parseAlias());
  if (at(".pragma"))
    return parsePragma([&](uint32_t count) { module.noUnroll |= count == 1; });
  if (consumeIf(";"))
    return success();

  bool isExtern = at(".extern");
  if (isExtern || at(".visible"))
    consume();
  else if ((at(".weak") || at(".common")) &&
           consumeSince({.version = at(".weak") ? 31U : 50U}))
    return failure();
  if (!skipped.empty() && token.text.data() == skipped.front().text.data()) {
    const KernelSpan &kernel = skipped.consume_front();
    skipTo(kernel.text.end(), kernel.lastLine);
    return success();
  }
  if (at(".entry") || at(".func"))
    return parseFunction();
  if (atSpace() && !at(".param"))
    return parseVariables(isExtern);
  return expected("a kernel, a function or a variable");
}

ParseResult Parser::parseFile() {
  uint32_t index = 0;
  if (parseCount(index))
    return failure();
  if (!at(Token::String))
    return expected("a file name in quotes");
  if (module.files.contains(index) &&
      diagnostics.loose(token.text, "there is already a file " + Twine(index)))
    return failure();
  module.files[index] = decodeString(consume());
  if (at(",") && require(token.text, {.version = 32}))
    return failure();
  // Its time and size may follow.
  for (uint64_t ignored = 0; consumeIf(",");)
    if (parseCount(ignored, 0, UINT64_MAX))
      return failure();
  return success();
}

static bool haveSameShape(const ast::Signature &a, const ast::Signature &b) {
  auto same = [](const ast::Variable *x, const ast::Variable *y) {
    return x->size == y->size && x->isArray == y->isArray &&
           x->space == y->space && x->vectorLength == y->vectorLength;
  };
  return std::ranges::equal(a.params, b.params, same) &&
         std::ranges::equal(a.results, b.results, same);
}

ParseResult Parser::parseAlias() {
  std::array<ast::Function *, 2> pair{};
  for (ast::Function *&member : pair) {
    member =
        dyn_cast_if_present<ast::Function>(module.symbols.lookup(token.text));
    if (!member || member->isKernel || member->aliasee)
      return expected("the name of a function");
    consume();
    if (expect(&member == &pair.front() ? "," : ";"))
      return failure();
  }
  auto [alias, aliasee] = pair;
  if (alias->defined || alias == aliasee ||
      !haveSameShape(alias->signature, aliasee->signature))
    return error(alias->text, "an alias needs a prototype like that of " +
                                  quote(aliasee->name) + ", and no body");
  alias->aliasee = aliasee;
  alias->defined = true;
  alias->uses.insert(aliasee);
  return success();
}

ParseResult Parser::parsePragma(function_ref<void(uint32_t count)> onUnroll) {
  auto parseOne = [&]() -> ParseResult {
    if (!at(Token::String))
      return expected("a string");
    StringRef text = consume();
    auto [word, argument] = getToken(text.drop_front().drop_back());
    argument = argument.trim();
    uint32_t count = 0;
    if (word == "unroll" && !argument.empty() &&
        (argument.getAsInteger(10, count) || count == 0 || count > INT32_MAX))
      return error(text, "expected a positive count after 'unroll'");
    // Other pragmas tune NVIDIA's assembler, and change no result.
    if (word == "unroll" || word == "nounroll")
      onUnroll(word == "nounroll" ? 1 : count);
    return success();
  };
  return failure(consumeSince({.version = 20}) || parseList(parseOne) ||
                 expect(";"));
}

void Parser::markUnsupported(ast::Symbol &symbol, StringRef text,
                             const Twine &what) {
  if (!symbol.unsupported)
    symbol.unsupported = diagnostics.describeUnsupported(text, what);
}

ParseResult Parser::redeclared(StringRef text, const ast::Symbol &earlier) {
  (void)error(text, quote(text) + " is already declared");
  return diagnostics.note(earlier.text, "the earlier declaration is here");
}

ParseResult Parser::parseParameters(std::vector<ast::Variable *> &parameters,
                                    bool isKernel) {
  if (!consumeIf("(") || consumeIf(")"))
    return success();
  auto parseOne = [&]() -> ParseResult {
    if (!at(".param") && (isKernel || !at(".reg")))
      return expected(isKernel ? "'.param'" : "'.param' or '.reg'");
    ast::Variable &variable = module.variables.emplace_back();
    parameters.push_back(&variable);
    variable.defined = true;
    if (at(".param"))
      variable.space = isKernel ? ast::Space::Param : ast::Space::CallParam;
    if (consumeSince(variable.space == ast::Space::CallParam ? Since{20, 20}
                                                             : Since()))
      return failure();
    SmallVector<uint64_t> dimensions;
    if (parseVariableType(variable) || parseName(variable.name))
      return failure();
    variable.text = variable.name;
    if (parseDimensions(variable, dimensions))
      return failure();
    bool isUnsized = variable.isArray && variable.size == 0;
    return isUnsized ? require(textFrom(variable.text), {30, 60}) : success();
  };
  return failure(parseList(parseOne) || expect(")"));
}

namespace {
/// What may follow a function's parameters.
struct FunctionDirective {
  StringLiteral name;
  /// Nothing if any function may have it.
  std::optional<bool> isForKernel;
  /// How many numbers may follow it.
  unsigned arity;
  Since since = {};
};
} // namespace

static constexpr FunctionDirective kFunctionDirectives[] = {
    {".maxntid", true, 3},
    {".reqntid", true, 3, {.version = 21}},
    {".maxnreg", true, 1},
    {".minnctapersm", true, 1, {.version = 20}},
    {".maxnctapersm", true, 1},
    {".reqnctapercluster", true, 3, {90, 78}},
    {".explicitcluster", true, 0, {90, 78}},
    {".maxclusterrank", true, 1, {90, 78}},
    {".blocksareclusters", true, 0, {90, 90}},
    {".minperctamemory", true, 1, {80, 94}},
    {".noreturn", false, 0, {30, 64}},
    {".abi_preserve", false, 1, {80, 90}},
    {".abi_preserve_control", false, 1, {80, 90}},
    {".local_maxnreg", std::nullopt, 1, {.version = 88}},
};

ParseResult Parser::parseLanguages() {
  auto parseOne = [&]() -> ParseResult {
    if (!at(Token::String) && !at(Token::Number))
      return expected("the name or the number of a language");
    consume();
    return success();
  };
  return failure(consumeSince({.version = 93}) || parseList(parseOne));
}

ParseResult Parser::parseFunctionDirectives(ast::Function &target) {
  while (true) {
    if (at(".pragma")) {
      if (parsePragma([&](uint32_t count) { target.noUnroll |= count == 1; }))
        return failure();
      continue;
    }
    if (at(".language")) {
      if (parseLanguages())
        return failure();
      continue;
    }
    const auto *directive =
        find_if(kFunctionDirectives,
                [&](const FunctionDirective &known) { return at(known.name); });
    if (directive == std::end(kFunctionDirectives))
      return success();
    StringRef text = consume();
    if (require(text, directive->since) ||
        (text == ".maxnctapersm" && retire(text, 21)) ||
        (directive->isForKernel == !target.isKernel &&
         diagnostics.loose(
             text, quote(text) + (target.isKernel ? " is not for a kernel"
                                                  : " is only for a kernel"))))
      return failure();

    std::array<uint32_t, 3> shape = {1, 1, 1};
    for (unsigned axis = 0;
         axis < directive->arity && (axis == 0 || consumeIf(",")); ++axis)
      if (parseCount(shape[axis], /*min=*/directive->arity > 1))
        return failure();
    if (text == ".maxntid")
      target.maxThreads = shape;
    else if (text == ".reqntid")
      target.requiredThreads = shape;
    else if (text == ".maxnreg")
      target.maxRegisters = shape[0];
    else if (text == ".minperctamemory")
      markUnsupported(target, text, quote(text));
    else if (text == ".reqnctapercluster")
      target.cluster.shape = shape;
    else if (text == ".maxclusterrank")
      target.cluster.maxBlocks = shape[0];
    target.cluster.needsShape |= text == ".explicitcluster";
    target.cluster.gridCountsClusters |= text == ".blocksareclusters";
    if (text.ends_with("ntid") && target.maxThreads && target.requiredThreads &&
        diagnostics.loose(text, "a kernel has either '.maxntid' or '.reqntid'"))
      return failure();
  }
}

/// Enters `header` in the module, or merges it with an earlier prototype.
ParseResult Parser::declareFunction(ast::Function &header, bool defines,
                                    ast::Function *&declared) {
  header.defined = defines;
  ast::Symbol *&symbol = module.symbols[header.name];
  if (!symbol) {
    symbol = declared = &module.functions.emplace_back(std::move(header));
    return success();
  }
  declared = dyn_cast<ast::Function>(symbol);
  if (!declared || (declared->defined && defines) ||
      declared->isKernel != header.isKernel ||
      !haveSameShape(declared->signature, header.signature))
    return redeclared(header.text, *symbol);
  if (defines) {
    header.addressTaken = declared->addressTaken;
    *declared = std::move(header);
  }
  return success();
}

ParseResult Parser::parseFunction() {
  ast::Function header;
  header.isKernel = consume() == ".entry";
  if (!header.isKernel &&
      (parseAttribute(/*variable=*/nullptr) ||
       parseParameters(header.signature.results, /*isKernel=*/false)))
    return failure();
  header.position = token.position;
  if (parseName(header.name) ||
      parseParameters(header.signature.params, header.isKernel))
    return failure();
  header.text = header.name;
  if (parseFunctionDirectives(header))
    return failure();
  if (header.isKernel && module.version > kNewestKnownVersion)
    skipUnknownDirectives(header);
  // A prototype's `;` may be missing in front of whatever comes next.
  if (!at("{") && !at(";") && !at(Token::Directive) && !at(Token::End))
    return expected("'{' or ';'");
  if (at("{") && function)
    return error(header.text, "a function cannot be defined inside another");

  ast::Function *declared = nullptr;
  if (declareFunction(header, at("{"), declared))
    return failure();
  if (!at("{"))
    return success();
  Scopes functionScopes(*declared);
  SaveAndRestore enterFunction(function, declared);
  SaveAndRestore enterScopes(scopes, &functionScopes);
  declared->target = module.target;
  if (parseOrRefuseBody())
    return failure();
  declared->definition = textFrom(declared->name);
  return success();
}
