//===- InstructionTable.h - The rows that define instructions -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A row reads like a syntax line of the PTX manual:
//
//     "shf.l|r.clamp|wrap.b32 d, a, b, c:u32"
//     "setp.$cmp{.$bool}.$type p{|q}, a, b{, {!}c:pred}"
//
// `x|y` is a choice of mnemonics or modifiers, `{.x}` is optional, and `$name`
// stands for a set of the family, or one of `kCommonSets`. A program may write
// modifiers in any order; each goes to the first free place that takes it. A
// final `...` accepts any further modifiers and any operands. Such a row is
// either refused, or emits nothing.
//
// Operands are named by one letter. `d`, `p` and `q` are written, and all
// others are read. `p` and `q` are predicates, and the others have the
// instruction's first type, unless they say otherwise:
//
//     a:u32      this type           a:T1       the instruction's second type
//     a:wide     twice the first     a:imm      an integer constant
//     a:label    a label             a:any      left to the row's check
//     [a]        an address          a:T0+      a wider register will do
//     a:T0*v     as many as `.v2`, `.v4` or `.v8` says, in braces
//     a:b32*4    four, in braces     a:b32*     any number, in braces
//     a:T0/2     the first type cut into two, in braces
//     a:T0&      also a special register, or a variable's address
//     [a:texref, c]  a reference of this kind, or a handle; `ref` is any kind
//     [a:tensor] a tensor map's address, and coordinates in braces
//     {!}a {-}a  may be negated      a{.sel}    may have a selector
//     d|p d{|p}  a pair              {, c}      may be left out
//     d?         may be `_`          [a:b32]    a 32-bit address will do
//
// `@sm_80 @7.0` at the end gives the least `.target` and `.version`. A `Rule`
// asks for more where only some of a row's forms came later.
//
// The first row that fits both the modifiers and the operands is taken.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_FRONTEND_SYNTAX_INSTRUCTIONTABLE_H
#define PTXJIT_LIB_FRONTEND_SYNTAX_INSTRUCTIONTABLE_H

#include "AST.h"

namespace ptxjit {

class Emitter;

/// What a guard does to an instruction.
enum class Guarding : uint8_t {
  /// Every thread executes it. `Emitter::write` keeps the old value where the
  /// guard is false, and ops with effects must take `Emitter::guard`.
  Blend,
  /// A branch goes round it.
  Branch
};

struct Row {
  llvm::StringLiteral syntax;
  /// Null for valid PTX that is not implemented: a module that has it loads,
  /// but the kernels that reach it are refused.
  void (*emit)(Emitter &) = nullptr;
  Guarding guarding = Guarding::Blend;
  /// For a rule that `syntax` cannot state. Returns what is wrong, or nothing.
  std::string (*check)(const ast::Instruction &, const ast::Module &) = nullptr;
};

/// What `$name` stands for: `{"rnd", "rn|rz|rm|rp"}`. It may use other sets.
struct ModifierSet {
  llvm::StringLiteral name;
  llvm::StringLiteral words;
};

/// A spelling that NVIDIA's tools refuse but that has one obvious meaning:
/// `{"div{.ftz}.$float", "div.rn{.ftz}.$float"}`. It is tried when no row takes
/// the modifiers, and gives a warning, or an error under
/// `ParseOptions::strict`.
struct LooseSpelling {
  llvm::StringLiteral loose;
  llvm::StringLiteral strict;
  /// If set, the spelling is that of an older PTX. It applies only to modules
  /// that pass this test, and without a warning.
  bool (*isOldEnough)(const ast::Module &) = nullptr;
};

using Condition = bool (*)(const ast::Instruction &, const ast::Module &);

/// What NVIDIA's tools ask of some forms that the rows take. A form that falls
/// short is a loose spelling.
struct Rule {
  /// Like a row, but it names only what a form must have for the rule to apply:
  /// `"tex.level p @sm_60"`. The mnemonic may be left out, and `.~x|y` says
  /// that the form has neither modifier.
  llvm::StringLiteral form;
  /// If set, no target takes these forms, and this says why.
  llvm::StringLiteral problem = "";
  /// If set, the rule applies only where this holds too.
  Condition condition = nullptr;
};

template <char Name, uint64_t Min, uint64_t Max, uint64_t Step = 1>
bool isConstantOutside(const ast::Instruction &instruction,
                       const ast::Module & /*module*/) {
  std::optional<uint64_t> value = instruction.findConstant(Name);
  return value && (*value < Min || *value > Max || *value % Step != 0);
}

template <char Name>
bool lacksOperand(const ast::Instruction &instruction,
                  const ast::Module & /*module*/) {
  return !instruction.find(Name);
}

inline bool hasWiderRegister(const ast::Instruction &instruction,
                             const ast::Module & /*module*/) {
  return llvm::any_of(instruction.operands, [](const ast::Operand &operand) {
    return operand.is(ast::Operand::Kind::Register) &&
           operand.declaredType.bits() > operand.type.bits();
  });
}

inline constexpr llvm::StringLiteral kNoWiderRegister =
    "no register may be wider than its type";

template <unsigned Version>
bool isFromVersion(const ast::Instruction & /*instruction*/,
                   const ast::Module &module) {
  return module.version >= Version;
}

struct Family {
  llvm::StringLiteral title;
  llvm::ArrayRef<Row> rows;
  llvm::ArrayRef<ModifierSet> sets = {};
  llvm::ArrayRef<Rule> rules = {};
  llvm::ArrayRef<LooseSpelling> looseSpellings = {};
};

inline constexpr ModifierSet kCommonSets[] = {
    {"bits", "b16|b32|b64"},
    {"unsigned", "u16|u32|u64"},
    {"signed", "s16|s32|s64"},
    {"int", "$unsigned|$signed"},
    {"word", "u32|s32"},
    {"float", "f32|f64"},
    {"scope", "cta|cluster|gpu|sys"},
    {"shared", "shared|shared::cta|shared::cluster"},
    {"window", "$shared|local|const|param|param::entry|param::func"},
};

inline constexpr Rule kCommonRules[] = {
    {".f16x2 @sm_53 @4.2"},
    {".bf16|bf16x2|tf32 @sm_80 @7.0"},
    {".u16x2|s16x2 @sm_90 @8.0"},
    {".f32x2 @sm_100 @8.6"},
    {".u8x4|s8x4 @sm_107f @9.2"},
    {".pzo @sm_107f @9.4"},
    {".b128 @sm_70 @8.3"},
    {".b128.sys @8.4"},
    {".weak|relaxed|acquire|release|acq_rel @sm_70 @6.0"},
    {".cluster|shared::cluster @sm_90 @7.8"},
    {".shared::cta.~global @7.8"},
    {".L2::64B|L2::128B @sm_75 @7.4"},
    {".L2::256B|L2::cache_hint @sm_80 @7.4"},
    {".L2::cache_hint.$window.~global", "a cache hint is for global memory"},
    {"ld|st|atom|red.~global|$window @sm_20 @2.0"},
};

// Each family is defined in its file under Instructions/.
#define FAMILY(NAME) extern const Family k##NAME##Family;
#include "Families.def"

} // namespace ptxjit

#endif // PTXJIT_LIB_FRONTEND_SYNTAX_INSTRUCTIONTABLE_H
