//===- ParseVariables.cpp - Declarations and initialisers -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Parser.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace ptxjit;
using ast::Space;
using ast::Variable;

static constexpr uint64_t kMaxGlobalBytes = uint64_t{1} << 40;
/// For the spaces that 32-bit offsets address.
static constexpr uint64_t kMaxWindowBytes = uint64_t{1} << 30;
static constexpr uint32_t kMaxAlignment = 1U << 20;
static constexpr uint64_t kMaxExpandedBytes = 1U << 18;

static uint64_t sizeLimit(const Variable &variable) {
  return variable.space == Space::Global ? kMaxGlobalBytes : kMaxWindowBytes;
}

/// Whether a variable can have this type; the rest exist only in instructions.
static bool isFundamental(DataType type) {
  if (type.isFloat())
    return is_contained(
        {DataType::F16, DataType::F16x2, DataType::F32, DataType::F64}, type);
  return type == DataType::Pred || (type.bits() >= 8 && type.elements() == 1);
}

static Since getSince(DataType type) {
  if (type == DataType::B128)
    return {70, 83};
  return type == DataType::F16x2 ? Since{53, 42} : Since();
}

std::optional<Space> Parser::atSpace() const {
  return StringSwitch<std::optional<Space>>(token.text)
      .Case(".reg", Space::Reg)
      .Cases({".global", ".tex"}, Space::Global)
      .Case(".const", Space::Const)
      .Case(".shared", Space::Shared)
      .Case(".local", Space::Local)
      .Case(".param", Space::CallParam)
      .Default(std::nullopt);
}

/// `.attribute(.managed)` and `.unified` change nothing where the host and the
/// device share all memory.
ParseResult Parser::parseAttribute(Variable *variable) {
  if (!consumeIf(".attribute"))
    return success();
  auto parseOne = [&]() -> ParseResult {
    if (at(".unified"))
      return failure(consumeSince({90, 80}) || skipPast(")"));
    if (variable)
      variable->managed = true;
    return at(".managed") ? consumeSince({30, 40}) : expect(".managed");
  };
  return failure(expect("(") || parseList(parseOne) || expect(")"));
}

ParseResult Parser::parseAlignment(uint32_t &alignment) {
  StringRef text = token.text;
  if (parseCount(alignment))
    return failure();
  if (!isPowerOf2_32(alignment) || alignment > kMaxAlignment)
    return error(text,
                 "expected a power of two, up to " + Twine(kMaxAlignment));
  return success();
}

/// Everything between the state space and the name.
ParseResult Parser::parseVariableType(Variable &variable) {
  uint32_t alignment = 0;
  while (at(".align") || at(".v2") || at(".v4") || at(".attribute")) {
    if (at(".v2") || at(".v4"))
      variable.vectorLength = consume().back() - '0';
    else if (consumeIf(".align") ? parseAlignment(alignment)
                                 : parseAttribute(&variable))
      return failure();
  }
  if (at(Token::Directive) && !variable.referenceKind)
    variable.referenceKind = ast::getReferenceKind(token.text.drop_front());
  if (variable.referenceKind) {
    if (variable.space != Space::Global)
      markUnsupported(variable, token.text,
                      quote(token.text) + " as a parameter");
    if (!at(Token::Directive))
      return expected("a type such as .u32");
    variable.alignment = alignof(abi::TextureDescriptor);
    if (at(".samplerref") && !module.hasIndependentSamplers &&
        diagnostics.loose(
            token.text,
            "a sampler needs 'texmode_independent' in the '.target'"))
      return failure();
    return consumeSince({.version = token.text.ends_with("ref") ? 15U : 0U});
  }
  variable.type = at(Token::Directive)
                      ? DataType::parse(token.text.drop_front())
                      : DataType();
  if (!isFundamental(variable.type))
    return expected("a type such as .b32");
  if (variable.type == DataType::Pred &&
      (variable.space != Space::Reg || variable.vectorLength > 1))
    return error(token.text, "a predicate must be a scalar register");
  constexpr unsigned kMaxVectorBytes = 16;
  if (variable.elementSize() > kMaxVectorBytes && module.target < 100 &&
      diagnostics.loose(token.text, "a vector has at most 128 bits"))
    return failure();
  if (consumeSince(getSince(variable.type)))
    return failure();

  // After `.ptr`, a space and an alignment describe what is pointed to.
  bool isPointer = at(".ptr");
  if (isPointer && consumeSince({.version = 22}))
    return failure();
  if (isPointer && atSpace())
    consume();
  uint32_t pointeeAlignment = 0;
  if (consumeIf(".align") &&
      parseAlignment(isPointer ? pointeeAlignment : alignment))
    return failure();
  variable.alignment =
      std::max<uint64_t>({alignment, variable.elementSize(), 1});
  return success();
}

/// Sets the variable's size. A first dimension that is left out is 0.
ParseResult Parser::parseDimensions(Variable &variable,
                                    SmallVectorImpl<uint64_t> &dimensions) {
  uint64_t size = variable.elementSize();
  while (consumeIf("[")) {
    int64_t extent = 0;
    if (((!at("]") || !dimensions.empty()) && parseInteger(extent)) ||
        expect("]"))
      return failure();
    if (variable.space == Space::Reg)
      return error(variable.text,
                   "a register cannot be an array; declare several with " +
                       quote(variable.name.str() + "<N>"));
    if (extent < 0 || (extent == 0 && !dimensions.empty()))
      return error(textFrom(variable.text), "an array's size must be positive");
    dimensions.push_back(extent);
    size = SaturatingMultiply(size, std::max<uint64_t>(extent, 1));
    if (size > sizeLimit(variable) || dimensions.size() > kMaxNesting)
      return error(textFrom(variable.text),
                   quote(variable.name) + " is too large");
  }
  variable.isArray = !dimensions.empty();
  variable.size = variable.isArray && dimensions.front() == 0 ? 0 : size;
  return success();
}

ParseResult Parser::parseVariables(bool isExtern) {
  Variable common;
  common.space = atSpace().value_or(Space::Reg);
  StringRef space = consume();
  if (space == ".tex") {
    common.referenceKind = abi::TextureKind::Texture;
    if (retire(space, 15))
      return failure();
  }
  // Before PTX 1.4, a kernel declares its parameters in its body.
  if (space == ".param" && function->isKernel && module.version < 14)
    common.space = Space::Param;
  if (!function && module.version >= 30 &&
      (common.space == Space::Reg || common.space == Space::Local) &&
      diagnostics.loose(space, "from PTX 3.0 on, a " + quote(space) +
                                   " variable belongs in a function"))
    return failure();
  // Old PTX names a bank of constant memory.
  if (space == ".const" && consumeIf("[") &&
      (skipPast("]") || retire(textFrom(space), 22)))
    return failure();
  return failure(parseVariableType(common) ||
                 parseList([&] { return parseDeclarator(common, isExtern); }) ||
                 expect(";"));
}

ParseResult Parser::declareVariable(Variable variable, Variable *&declared,
                                    std::optional<uint32_t> count) {
  if (scopes) {
    declared = &module.variables.emplace_back(std::move(variable));
    if (declared->space == Space::Param)
      function->signature.params.push_back(declared);
    const Variable *earlier = scopes->declare(*declared, count);
    return earlier ? redeclared(declared->text, *earlier) : success();
  }
  ast::Symbol *&symbol = module.symbols[variable.name];
  if (!symbol) {
    symbol = declared = &module.variables.emplace_back(std::move(variable));
    return success();
  }
  declared = dyn_cast<Variable>(symbol);
  if (!declared || (declared->defined && variable.defined) ||
      declared->space != variable.space)
    return redeclared(variable.text, *symbol);
  if (variable.defined)
    *declared = std::move(variable);
  return success();
}

/// `name<count>`.
ParseResult Parser::parseRange(Variable &variable) {
  uint32_t count = 0;
  if (parseCount(count) || expect(">"))
    return failure();
  variable.size = variable.elementSize();
  Variable *declared = nullptr;
  if (scopes && variable.space == Space::Reg)
    return declareVariable(variable, declared, count);
  return expandRange(variable.text, count, [&](StringRef name) {
    variable.name = name;
    return declareVariable(variable, declared);
  });
}

ParseResult Parser::expandRange(StringRef stem, uint32_t count,
                                function_ref<ParseResult(StringRef)> onName) {
  expandedBytes += (stem.size() + 1) * count;
  if (expandedBytes > kMaxExpandedBytes)
    return error(textFrom(stem), "this stands for too many names");
  for (uint32_t index = 0; index < count; ++index)
    if (onName(saver.save(stem + Twine(index))))
      return failure();
  return success();
}

ParseResult Parser::parseDeclarator(Variable variable, bool isExtern) {
  if (parseName(variable.name))
    return failure();
  variable.text = variable.name;
  variable.defined = !isExtern;
  if (variable.referenceKind)
    return parseReference(std::move(variable));
  if (consumeIf("<"))
    return parseRange(variable);
  SmallVector<uint64_t> dimensions;
  Variable *declared = nullptr;
  if (parseDimensions(variable, dimensions) ||
      declareVariable(variable, declared))
    return failure();

  bool unsized = variable.isArray && dimensions.front() == 0;
  if (!at("=")) {
    if (unsized && !isExtern && variable.space != Space::CallParam)
      return error(textFrom(variable.text),
                   quote(variable.name) + " needs a size or an initialiser");
    return success();
  }
  if (isExtern ||
      (variable.space != Space::Global && variable.space != Space::Const))
    return error(token.text, "only the definition of a .global or .const "
                             "variable can have an initialiser");
  consume();
  if (variable.vectorLength > 1)
    dimensions.push_back(variable.vectorLength);
  uint64_t bytes = 0;
  if (parseInitializer(*declared, dimensions, 0, bytes))
    return failure();
  if (unsized)
    declared->size = bytes;
  return success();
}

/// `bytes` gets the size of the elements that are given.
ParseResult Parser::parseInitializer(Variable &variable,
                                     ArrayRef<uint64_t> dimensions,
                                     uint64_t offset, uint64_t &bytes) {
  if (dimensions.empty())
    return parseInitialValue(variable, offset);
  uint64_t stride = variable.type.bytes();
  for (uint64_t extent : dimensions.drop_front())
    stride *= extent;
  uint64_t limit =
      dimensions.front() ? dimensions.front() * stride : sizeLimit(variable);
  auto parseElement = [&]() -> ParseResult {
    if (bytes + stride > limit)
      return error(token.text, "too many values for " + quote(variable.name));
    uint64_t inner = 0;
    bytes += stride;
    return parseInitializer(variable, dimensions.drop_front(),
                            offset + bytes - stride, inner);
  };
  return failure(expect("{") || (!at("}") && parseList(parseElement)) ||
                 expect("}"));
}

static void appendBytes(Variable &variable, uint64_t offset, uint64_t bits) {
  auto &runs = variable.data;
  if (runs.empty() || runs.back().first + runs.back().second.size() != offset)
    runs.emplace_back(offset, std::vector<uint8_t>());
  for (unsigned byte = 0; byte < variable.type.bytes(); ++byte, bits >>= 8)
    runs.back().second.push_back(bits);
}

/// A constant or an address, or one byte of either: `0xff00(value)`.
ParseResult Parser::parseInitialValue(Variable &variable, uint64_t offset) {
  StringRef first = token.text;
  ast::AddressInitializer address;
  address.offset = offset;
  address.byteCount = variable.type.bytes();
  bool masked = first.starts_with_insensitive("0xff") && peek().text == "(";
  if (masked) {
    uint64_t mask = 0;
    if (parseCount(mask, 1, UINT64_MAX) || expect("(") ||
        require(first, {.version = at(Token::Name) ? 71U : 72U}))
      return failure();
    address.firstByte = countr_zero(mask) / 8;
    address.byteCount = 1;
    if (mask != uint64_t{0xff} << (8 * address.firstByte))
      return error(first, "a mask must select one whole byte");
  }
  if (at(Token::Name) && !at("WARP_SZ")) {
    if (variable.type.isFloat() ||
        (!masked && address.byteCount != 4 && address.byteCount != 8))
      return error(token.text,
                   "an address does not fit ." + variable.type.name());
    return failure(parseInitialAddress(variable, address) ||
                   (masked && expect(")")));
  }
  Constant constant;
  if (parseConstant(constant) || (masked && expect(")")))
    return failure();
  std::optional<uint64_t> bits = constant.convertTo(variable.type);
  if (!bits)
    return error(textFrom(first),
                 "expected a constant of type ." + variable.type.name());
  if (variable.type.isFloat() && !constant.type.isFloat() &&
      diagnostics.loose(textFrom(first),
                        "expected a floating-point constant, such as '1.0'"))
    return failure();
  appendBytes(variable, offset,
              masked ? (*bits >> (8 * address.firstByte)) & 0xff : *bits);
  return success();
}

ParseResult Parser::parseInitialAddress(Variable &variable,
                                        ast::AddressInitializer address) {
  address.generic = at("generic") && peek().text == "(";
  if (address.generic && (consumeSince({.version = 31}) || expect("(")))
    return failure();
  ast::Symbol *symbol = lookUpSymbol(token.text);
  if (!symbol)
    return undeclared(token.text);
  auto *callee = dyn_cast<ast::Function>(symbol);
  if (callee)
    callee->addressTaken = true;
  else if (!is_contained({Space::Global, Space::Const},
                         cast<Variable>(symbol)->space))
    return expected("a function, or a .global or .const variable");
  if (consumeSince(callee && callee->isKernel ? kKernelAddresses : Since()) ||
      (address.generic && expect(")")) || parseOffset(address.addend))
    return failure();
  address.symbol = symbol;
  variable.addresses.push_back(address);
  variable.uses.insert(symbol);
  return success();
}
