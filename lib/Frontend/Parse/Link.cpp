//===- Link.cpp - Joining separately compiled PTX -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Linking works on tokens, and gives text: `cuLinkComplete` has to return an
// image, and the rest of the compiler need not know of units.
//
// Declarations keep their order, so each name is still declared before its use.
// A weak definition that loses becomes a declaration, a private name that
// clashes gets a suffix, and `.file` numbers are made distinct. Each unit keeps
// its `.target`.
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Frontend/Link.h"
#include "Frontend/Syntax/Diagnostics.h"
#include "Frontend/Syntax/Lexer.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;
using namespace ptxjit;

namespace {

/// A stronger definition takes the place of a weaker one.
enum class Linkage : uint8_t { Private, Library, Weak, Strong };

struct Unit;

/// A statement of module scope.
struct Statement {
  const Unit *unit = nullptr;
  ArrayRef<Token> tokens;
  /// How many tokens come before the body or the initialiser.
  size_t headLength = 0;
  SmallVector<StringRef, 1> names;
  Linkage linkage = Linkage::Private;
  bool isFunction = false;
  bool isKernel = false;
  bool defines = false;
  /// Whether another definition of its name is the one that counts.
  bool isOverridden = false;
};

struct Unit {
  /// The name in the result of what this unit calls `name`.
  StringRef resolve(StringRef name) const {
    auto found = renamed.find(name);
    return found == renamed.end() ? name : found->second;
  }

  const LinkUnit *source = nullptr;
  std::vector<Token> tokens;
  std::vector<Statement> statements;
  StringMap<std::string> renamed;
  uint64_t firstFile = 0;
};

class Linker {
public:
  Expected<std::string> run(ArrayRef<LinkUnit> sources);

private:
  Error split(Unit &unit);
  void renameClashes();
  Error chooseDefinitions();
  void markReached();
  void print(const Statement &statement, raw_ostream &os) const;

  std::deque<Unit> units;
  StringRef version = "1.0";
  uint64_t fileCount = 0;
  StringMap<Statement *> definitions;
  StringSet<> reached;
};

} // namespace

static Error fail(const Unit &unit, const Token &token, const Twine &message) {
  Diagnostics diagnostics(unit.source->text, unit.source->name,
                          /*strict=*/true);
  (void)diagnostics.error(token.text, message);
  return diagnostics.takeError();
}

/// The symbol that a token could name: `v` in `v.x`, but nothing in `add.s32`.
static StringRef getSymbol(const Token &token) {
  auto [stem, rest] = token.text.split('.');
  return token.kind == Token::Name && rest.size() <= 1 ? stem : "";
}

/// These directives have no `;`.
static bool endsWithLine(StringRef directive) {
  return is_contained<StringRef>(
      {".version", ".target", ".address_size", ".file", ".loc"}, directive);
}

/// Takes one declaration from the front of `rest`, unless it has no end.
static std::optional<Statement> takeDeclaration(ArrayRef<Token> &rest) {
  Statement result;
  StringRef first = rest.front().text;
  if (first == ".visible" || first == ".extern")
    result.linkage = Linkage::Strong;
  else if (first == ".weak" || first == ".common")
    result.linkage = Linkage::Weak;

  int depth = 0;
  bool inPragma = false;
  for (auto [index, token] : enumerate(rest)) {
    StringRef text = token.text;
    if (depth == 0 && !result.headLength) {
      result.isKernel |= text == ".entry";
      result.isFunction |= result.isKernel || text == ".func";
      inPragma |= result.isFunction && text == ".pragma";
      if (token.kind == Token::Name && first != ".section")
        result.names.push_back(text);
      if (text == "{" || text == "=")
        result.headLength = index;
    }
    depth += (text == "(" || text == "{") - (text == ")" || text == "}");
    bool closes = text == "}" && (result.isFunction || first == ".section");
    if (depth > 0 || !(closes || (text == ";" && !std::exchange(inPragma, {}))))
      continue;
    result.defines = result.isFunction ? closes : first != ".extern";
    result.tokens = rest.take_front(index + 1);
    if (!result.headLength)
      result.headLength = index;
    rest = rest.drop_front(index + 1);
    return result;
  }
  return std::nullopt;
}

Error Linker::split(Unit &unit) {
  Lexer lexer(unit.source->text);
  Token token = lexer.next();
  if (token.text != ".version")
    return fail(unit, token, "expected '.version'");
  for (; token.kind != Token::End; token = lexer.next())
    unit.tokens.push_back(token);

  unit.firstFile = fileCount;
  for (ArrayRef<Token> rest = unit.tokens; !rest.empty();) {
    const Token &first = rest.front();
    if (endsWithLine(first.text)) {
      size_t length = 1;
      while (length < rest.size() && rest[length].kind != Token::Directive)
        ++length;
      ArrayRef<Token> line = rest.take_front(length);
      rest = rest.drop_front(length);
      if (first.text == ".version" && length > 1 &&
          line[1].text.compare_numeric(version) > 0)
        version = line[1].text;
      if (first.text == ".target" || first.text == ".address_size")
        unit.statements.push_back({&unit, line, length, {}});
      uint32_t file = 0;
      if (first.text == ".file" && length > 1 &&
          !line[1].text.getAsInteger(10, file)) {
        fileCount = std::max(fileCount, unit.firstFile + file + 1);
        unit.statements.push_back({&unit, line, length, {}});
      }
      continue;
    }
    std::optional<Statement> statement = takeDeclaration(rest);
    if (!statement)
      return fail(unit, first, "this declaration has no end");
    statement->unit = &unit;
    if (first.text == ".alias" && !statement->names.empty()) {
      // It has the linkage of its prototype.
      statement->names.truncate(1);
      statement->isFunction = true;
      for (const Statement &earlier : unit.statements)
        if (earlier.names == statement->names)
          statement->linkage = earlier.linkage;
    }
    if (unit.source->isLibrary && statement->linkage != Linkage::Private)
      statement->linkage = Linkage::Library;
    if (first.text != ".section")
      unit.statements.push_back(std::move(*statement));
  }
  return Error::success();
}

void Linker::renameClashes() {
  // A name is private to the unit whose definition of it is.
  auto isPrivate = [](const Statement &statement) {
    return statement.defines && statement.linkage == Linkage::Private;
  };
  StringSet<> taken;
  for (const Unit &unit : units)
    for (const Statement &statement : unit.statements)
      if (statement.linkage != Linkage::Private)
        taken.insert_range(statement.names);
  for (Unit &unit : units)
    for (const Statement &statement :
         make_filter_range(unit.statements, isPrivate))
      for (StringRef name : statement.names)
        for (unsigned suffix = 1; !taken.insert(unit.resolve(name)).second;)
          unit.renamed[name] = (name + "$" + Twine(suffix++)).str();
}

Error Linker::chooseDefinitions() {
  for (Unit &unit : units) {
    for (Statement &statement : unit.statements) {
      if (!statement.defines)
        continue;
      for (StringRef name : statement.names) {
        Statement *&chosen = definitions[unit.resolve(name)];
        if (chosen && chosen->linkage == Linkage::Strong &&
            statement.linkage == Linkage::Strong)
          return fail(unit, statement.tokens.front(),
                      quote(name) + " is also defined in " +
                          chosen->unit->source->name);
        Statement *other = &statement;
        if (!chosen || statement.linkage > chosen->linkage)
          std::swap(chosen, other);
        if (other)
          other->isOverridden = true;
      }
    }
  }
  return Error::success();
}

void Linker::markReached() {
  SmallVector<const Statement *> pending;
  auto reach = [&](StringRef name) {
    if (const Statement *definition = definitions.lookup(name);
        reached.insert(name).second && definition)
      pending.push_back(definition);
  };
  // The host can ask for any kernel or variable.
  for (const auto &[name, statement] : definitions)
    if (!statement->unit->source->isLibrary &&
        (statement->isKernel || !statement->isFunction))
      reach(name);
  while (!pending.empty()) {
    const Statement *statement = pending.pop_back_val();
    for (const Token &token : statement->tokens)
      if (StringRef symbol = getSymbol(token); !symbol.empty())
        reach(statement->unit->resolve(symbol));
  }
}

void Linker::print(const Statement &statement, raw_ostream &os) const {
  const Unit &unit = *statement.unit;
  ArrayRef<Token> tokens = statement.tokens;
  if (statement.isOverridden) {
    if (tokens.front().text == ".alias")
      return;
    os << ".extern ";
    tokens = tokens.take_front(statement.headLength).drop_front();
  }
  StringRef previous;
  for (const Token &token : tokens) {
    if (!previous.empty())
      os << StringRef(previous.end(), token.text.begin() - previous.end());
    StringRef symbol = getSymbol(token);
    uint32_t file = 0;
    if (is_contained<StringRef>({".file", ".loc", "inlined_at"}, previous) &&
        !token.text.getAsInteger(10, file))
      os << unit.firstFile + file;
    else
      os << unit.resolve(symbol) << token.text.drop_front(symbol.size());
    previous = token.text;
  }
  os << (statement.isOverridden ? ";\n" : "\n");
}

Expected<std::string> Linker::run(ArrayRef<LinkUnit> sources) {
  for (const LinkUnit &source : sources) {
    units.emplace_back().source = &source;
    if (Error error = split(units.back()))
      return error;
  }
  renameClashes();
  if (Error error = chooseDefinitions())
    return error;
  markReached();

  std::string text;
  raw_string_ostream os(text);
  os << ".version " << version << "\n.target sm_10\n";
  for (const Unit &unit : units) {
    auto isReached = [&](StringRef name) {
      return reached.contains(unit.resolve(name));
    };
    for (const Statement &statement : unit.statements)
      if (statement.names.empty() || any_of(statement.names, isReached))
        print(statement, os);
  }
  return text;
}

Expected<std::string> ptxjit::linkModules(ArrayRef<LinkUnit> units) {
  return Linker().run(units);
}
