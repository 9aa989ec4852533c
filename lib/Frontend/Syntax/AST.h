//===- AST.h - A parsed and checked module --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Names are resolved and operands are checked, so importing cannot fail. Every
// `StringRef` called `text` points into the module's source, and so
// also gives a position.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_FRONTEND_SYNTAX_AST_H
#define PTXJIT_LIB_FRONTEND_SYNTAX_AST_H

#include "DataType.h"

#include "ptxjit/ABI/Texture.h"
#include "ptxjit/Frontend/ModuleInfo.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/Allocator.h"

#include <array>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace ptxjit {
struct Row;
} // namespace ptxjit

namespace ptxjit::ast {

using llvm::ArrayRef;
using llvm::StringRef;

/// Where a variable lives. `Param` is a kernel's parameter, and `CallParam` any
/// other `.param` variable.
enum class Space : uint8_t {
  Reg,
  Global,
  Const,
  Shared,
  Local,
  Param,
  CallParam
};

/// What `texref`, `samplerref` or `surfref` names.
inline std::optional<abi::TextureKind> getReferenceKind(StringRef word) {
  if (word == "texref")
    return abi::TextureKind::Texture;
  if (word == "samplerref")
    return abi::TextureKind::Sampler;
  if (word == "surfref")
    return abi::TextureKind::Surface;
  return std::nullopt;
}

/// Something that has an address.
struct Symbol {
  enum class Kind : uint8_t { Variable, Function };

  explicit Symbol(Kind kind) : kind(kind) {}

  Kind kind;
  /// False while there is only a prototype or an `.extern` declaration.
  bool defined = false;
  StringRef name;
  /// Where it is declared.
  StringRef text;
  /// What its body or initialiser names.
  llvm::SmallSetVector<const Symbol *, 4> uses;
  /// The diagnostic for the first thing in it that is not implemented.
  std::optional<std::string> unsupported;
};

/// Part of an initialiser that holds an address.
struct AddressInitializer {
  uint64_t offset = 0;
  const Symbol *symbol = nullptr;
  int64_t addend = 0;
  bool generic = false;
  /// Which bytes of the address are wanted.
  uint8_t firstByte = 0;
  uint8_t byteCount = 0;
};

struct Variable : Symbol {
  Variable() : Symbol(Kind::Variable) {}
  static bool classof(const Symbol *s) { return s->kind == Kind::Variable; }

  uint64_t elementSize() const { return uint64_t{type.bytes()} * vectorLength; }

  Space space = Space::Reg;
  /// `None` for a texture, sampler or surface reference.
  DataType type;
  std::optional<abi::TextureKind> referenceKind;
  uint8_t vectorLength = 1;
  bool isArray = false;
  bool managed = false;
  uint32_t alignment = 1;
  uint64_t size = 0;
  /// In the global, const or param window. For a `.reg` parameter, the number
  /// of its first register.
  uint64_t offset = 0;
  /// The initialiser's runs of bytes, by their offsets.
  std::vector<std::pair<uint64_t, std::vector<uint8_t>>> data;
  std::vector<AddressInitializer> addresses;
};

struct Operand {
  enum class Kind : uint8_t {
    /// Register number `index`, declared with `declaredType`.
    Register,
    /// `value` holds the bits of a `declaredType`, which checking makes `type`.
    Immediate,
    /// Component `value` of special register `index`.
    Special,
    /// The address of `symbol`, plus `value` bytes. An element, if there is
    /// one, is a register that indexes it.
    Symbol,
    /// Label number `index` of the function.
    Label,
    /// The same for the name of a `.branchtargets` list.
    BranchTargets,
    /// The name of a `.calltargets` list or of a `.callprototype`.
    CallTargets,
    /// `_`.
    Sink,
    /// `{a, b}`, or a vector register.
    Vector,
    /// `[a + value]`, with `a` as the first element. A texture's coordinates
    /// follow it.
    Address,
    /// `(a, b)` in a call.
    List
  };

  bool is(Kind other) const { return kind == other; }
  /// What follows the dot in `%r1.b0`.
  StringRef selector() const { return text.take_back(selectorLength); }

  Kind kind = Kind::Sink;
  /// The letter and the type that the instruction's row gives it.
  char name = 0;
  DataType type;
  DataType declaredType;
  /// `!` or `-` in front of a register, or 0.
  char prefix = 0;
  /// Whether `|` comes before it, rather than a comma.
  bool paired = false;
  /// Whether it is written `array[index]`, which can also be an address.
  bool subscripted = false;
  /// Whether `+ constant` follows it. A symbol has that in `value`.
  bool hasAddend = false;
  /// Whether `.unified` follows an address.
  bool unified = false;
  uint8_t selectorLength = 0;
  uint32_t index = 0;
  int64_t value = 0;
  /// What is added to a register or a special register.
  int64_t addend = 0;
  const Symbol *symbol = nullptr;
  StringRef text;
  llvm::MutableArrayRef<Operand> elements;
};

/// One spelling of an instruction, such as `add.sat.s32`, matched to a row.
struct Opcode {
  struct Modifier {
    /// Without its dot.
    StringRef word;
    /// The name of the `$set` that it matched, if any.
    StringRef set;
  };

  bool has(StringRef word) const {
    return llvm::is_contained(
        llvm::map_range(modifiers, std::mem_fn(&Modifier::word)), word);
  }
  /// The modifier that matched `$set`, or nothing.
  StringRef get(StringRef set) const {
    for (const Modifier &modifier : modifiers)
      if (modifier.set == set)
        return modifier.word;
    return {};
  }
  DataType type(unsigned index = 0) const {
    return index < types.size() ? types[index] : DataType();
  }

  const Row *row = nullptr;
  StringRef mnemonic;
  llvm::SmallVector<Modifier, 4> modifiers;
  /// The modifiers that are types, in order.
  llvm::SmallVector<DataType, 4> types;
  /// From `.v2`, `.v4` or `.v8`.
  unsigned vectorLength = 1;
};

struct Position {
  uint32_t line = 0;
  uint32_t column = 0;
};

/// What a `.loc` says.
struct SourcePlace {
  uint32_t file = 0;
  Position position;
  /// Where the function was inlined, if it was.
  const SourcePlace *caller = nullptr;
};

struct Instruction {
  /// The operand that the row calls `name`, unless it was left out.
  const Operand *find(char name) const {
    for (const Operand &operand : operands)
      if (operand.name == name)
        return &operand;
    return nullptr;
  }
  /// The bits of that operand, if it is a constant.
  std::optional<uint64_t> findConstant(char name) const {
    const Operand *operand = find(name);
    if (!operand || !operand->is(Operand::Kind::Immediate))
      return std::nullopt;
    return operand->value;
  }

  const Opcode *opcode = nullptr;
  const Operand *guard = nullptr;
  ArrayRef<Operand> operands;
  Position position;
  /// From the last `.loc`, if any.
  const SourcePlace *source = nullptr;
};

struct Signature {
  std::vector<Variable *> results;
  std::vector<Variable *> params;
};

struct Label {
  StringRef name;
  /// The index of the instruction that follows it.
  uint32_t instruction = 0;
  /// For a `.branchtargets` list, label numbers.
  std::vector<uint32_t> targets;
};

/// A pragma in front of an instruction; `count` is as in `ptx.unroll_hint`.
struct UnrollHint {
  uint32_t instruction = 0;
  uint32_t count = 0;
  Position position;
};

struct Function : Symbol {
  Function() : Symbol(Kind::Function) {}
  static bool classof(const Symbol *s) { return s->kind == Kind::Function; }

  /// The function that has the body.
  const Function &resolve() const { return aliasee ? *aliasee : *this; }

  Function *aliasee = nullptr;
  bool isKernel = false;
  bool noUnroll = false;
  bool addressTaken = false;
  bool usesReservedShared = false;
  bool usesGridBarrier = false;
  bool readsClusterRank = false;
  /// Not 0 if the module takes its address, or that of an alias.
  uint32_t address = 0;
  Position position;
  /// From its name to the end of its body, if it has one, and the `.target`
  /// that it was parsed under.
  StringRef definition;
  unsigned target = 0;
  Signature signature;
  std::vector<Instruction> body;
  /// The indices of the calls through a pointer.
  std::vector<uint32_t> indirectCalls;
  /// The functions that each of those could call, added up.
  uint64_t indirectTargetCount = 0;
  std::vector<Label> labels;
  std::vector<UnrollHint> unrollHints;
  uint32_t registerCount = 0;
  /// The registers of module scope that it names, each with its first number.
  std::vector<std::pair<const Variable *, uint32_t>> moduleRegisters;
  std::optional<std::array<uint32_t, 3>> maxThreads;
  std::optional<std::array<uint32_t, 3>> requiredThreads;
  ClusterRules cluster;
  std::optional<uint32_t> maxRegisters;
};

struct Module {
  std::string name;
  StringRef source;
  /// Owns `source`, which a NUL follows.
  std::shared_ptr<const std::string> storage;
  /// Whether other parses of the text see other kernels.
  bool isPartial = false;
  /// `.version 7.8` is 78, and `.target sm_80` is 80. Of several targets, the
  /// last counts during parsing, and the newest afterwards.
  unsigned version = 0;
  unsigned target = 0;
  /// Whether the target ends in a letter, as `sm_90a` does.
  bool targetIsSpecific = false;
  bool mapsF64ToF32 = false;
  bool hasIndependentSamplers = false;
  bool noUnroll = false;
  std::deque<Function> functions;
  /// Each has no body, and uses the functions that one shape of indirect call
  /// fits. A function with such a call uses it in turn.
  std::deque<Function> callTargets;
  /// Of all scopes.
  std::deque<Variable> variables;
  /// The variables of module scope, and the functions.
  llvm::DenseMap<StringRef, Symbol *> symbols;
  /// From `.file`.
  llvm::DenseMap<uint64_t, std::string> files;
  std::deque<Opcode> opcodes;
  /// Holds the operands and the source places.
  llvm::BumpPtrAllocator allocator;
};

} // namespace ptxjit::ast

#endif // PTXJIT_LIB_FRONTEND_SYNTAX_AST_H
