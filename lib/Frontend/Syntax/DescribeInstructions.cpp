//===- DescribeInstructions.cpp - The table as a page of the manual -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RowSyntax.h"
#include "SpecialRegisters.h"

#include "ptxjit/Frontend/Instructions.h"

#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace ptxjit;

static constexpr StringLiteral kIntroduction = R"(# Instructions

This page is generated from the frontend's instruction table by `ptx-translate --describe-instructions`.

ptx-jit runs the forms listed here. A module that uses a refused form still loads. Launching a kernel that
can reach the form fails, with a message that names it.

The table covers PTX up to 9.5, and later 9.x is taken on trust. An instruction, a modifier or a special register
that it lacks is refused in the same way. So is any statement that cannot be read in a module for a later PTX than 9.0,
or a later target than sm_90. Where such an error is likely a mistake and leaves no kernel to run, the module does not load.

A loose spelling is one that NVIDIA's tools refuse. The command line runs it with a warning; `--strict` and
the Driver API refuse it. The same holds for an integer constant where a float is wanted, and for a register
of the right size but the wrong kind, as in `add.f32` on `.u32` registers.

A form or a directive that is newer than the module's `.target` or `.version` is a loose spelling too. A line
that ends in `@sm_80 @7.0` needs at least those. A `rule:` applies to every form that has the modifiers and
operands that it names. It asks for a later target or version, or says in brackets why NVIDIA's tools refuse the form.

An integer that is read may be written `register + constant`.

A module that uses a function without a definition does not load. Of those that CUDA supplies, ptx-jit has `vprintf`,
`malloc`, its aligned form, `free`, `__assertfail`, `cudaGraphSetConditional` and the [device runtime](nested-launches.md).
The others, such as `cudaGraphLaunch`, are refused like a form.

`array[index]` counts elements, as on the GPU, whether the index is a constant or a register.
`[array+offset]` counts bytes.

## Notation

Modifiers may come in any order, except that types keep theirs. Operands `d`, `p` and `q` are written.
`p` and `q` are predicates. Any other operand has the instruction's first type, unless it names another.

```text
x|y        a choice                    {x}        optional
$name      a word of that set          ...        any further modifiers and operands
a:u32      of this type                a:T1       of the instruction's second type
a:wide     twice the first type        a:imm      an integer constant
a:label    a label                     a:any      checked by the instruction itself
[a]        an address                  a:T0+      a wider register will do
a:b32*4    a vector of four            a:T0*v     a vector as long as .v2, .v4 or .v8 says
a:T0/2     a vector of two halves      a:T0&      also a special register or a variable's address
{!}a {-}a  may be negated              a{.sel}    may have a selector, such as .b0
d?         may be _                    [a:b32]    a 32-bit address will do
.~x|y      in a rule, neither of them  @sm_90a    a target that ends in a letter
a:texref   such a reference, or a 64-bit handle; a:ref is of any kind
```

These sets and rules are used throughout:

)";

static void describeSets(raw_ostream &os, ArrayRef<ModifierSet> sets) {
  for (const ModifierSet &set : sets)
    os << '$' << set.name << " = " << set.words << '\n';
}

static void describeRules(raw_ostream &os, ArrayRef<Rule> rules,
                          const Family &family) {
  if (!rules.empty())
    os << '\n';
  for (const Rule &rule : rules) {
    RowSyntax check(rule.form, family);
    os << "rule: " << rule.form;
    if (!rule.problem.empty())
      os << "  (" << rule.problem << ')';
    else if (rule.condition)
      os << "  (in some cases)";
    os << '\n';
  }
}

static void describeFamily(raw_ostream &os, const Family &family) {
  os << "\n## " << family.title << "\n\n```text\n";
  for (const Row &row : family.rows) {
    // Rows are otherwise taken apart only when used, so a bad one shows here.
    RowSyntax check(row.syntax, family);
    os << row.syntax << (row.emit ? "\n" : "  (refused)\n");
  }
  if (!family.sets.empty())
    os << '\n';
  describeSets(os, family.sets);
  describeRules(os, family.rules, family);
  if (!family.looseSpellings.empty())
    os << '\n';
  for (const LooseSpelling &spelling : family.looseSpellings)
    os << (spelling.isOldEnough ? "in old PTX: " : "loose: ") << spelling.loose
       << "  means  " << spelling.strict << '\n';
  os << "```\n";
}

static void describeSpecialRegisters(raw_ostream &os) {
  os << "\n## Special registers\n\n```text\n";
  for (const SpecialRegister &special : getSpecialRegisters()) {
    os << (special.isVector ? ".v4 ." : ".") << special.type.name() << ' '
       << special.name;
    if (special.count)
      os << ", with # from " << special.firstNumber << " to "
         << special.firstNumber + special.count - 1;
    os << special.since.str() << '\n';
  }
  os << "```\n";
}

std::string ptxjit::describeInstructions() {
  std::string page;
  raw_string_ostream os(page);
  os << kIntroduction << "```text\n";
  describeSets(os, kCommonSets);
  describeRules(os, kCommonRules, {"", {}});
  os << "```\n";
  describeSpecialRegisters(os);
  for (const Family *family : getFamilies())
    describeFamily(os, *family);
  return page;
}
