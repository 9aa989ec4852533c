//===- PTXBase.td - The ptx dialect and its traits ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_DIALECT_PTX_PTXBASE_TD
#define PTXJIT_DIALECT_PTX_PTXBASE_TD

include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def PTX_Dialect : Dialect {
  let name = "ptx";
  let cppNamespace = "::ptxjit::ptx";
  let summary = "One GPU thread's program";
  let description = [{
    A kernel is a `func.func` with the `ptx.kernel` attribute, no arguments and
    no results, and describes what one thread does. Arithmetic whose meaning
    `arith` or `math` already has is written in those dialects, and control flow
    in `cf`. This dialect adds the rest.

    Threads later run side by side, and one that is switched off goes on
    computing with whatever values it holds. So an op without side effects must
    be defined for all operands: the frontend clamps shift amounts and replaces
    zero divisors. An op that can fault or be observed takes a *guard* instead.

    Global and generic addresses are host addresses, of type `i64`. An address
    in another state space is an `i32` offset into that space's *window*. An access
    must be aligned to its size, or to its `ptx.alignment` if it has one.

    | Attribute of a kernel | Meaning |
    | --- | --- |
    | `ptx.block` | The block shape that it is specialised for; 0 is any extent |
    | `ptx.gang` | The threads that run in step, and how many share a vector |
    | `ptx.const_bytes`, `ptx.param_bytes` | The sizes of those windows |
    | `ptx.local_bytes` | Local memory for each thread |
    | `ptx.frame_bytes` | What each gang keeps across synchronisation |
    | `ptx.resume_points` | For a resumable kernel, what each region waits for |
    | `ptx.statistics` | If it is there, how often each optimisation has fired |
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::func::FuncDialect", "::mlir::math::MathDialect"
  ];
  let extraClassDeclaration = [{
    void registerMathOps();
  }];
}

class PTX_Op<string mnemonic, list<Trait> traits = []>
    : Op<PTX_Dialect, mnemonic, traits>;

/// An enumeration whose cases are spelt as their names in snake case.
class PTX_Enum<string name, string summary, list<list<string>> cases>
    : I32EnumAttr<name, summary,
          !foreach(i, !range(cases),
                   I32EnumAttrCase<cases[i][0], i, cases[i][1]>)> {
  let cppNamespace = "::ptxjit::ptx";
}

#endif // PTXJIT_DIALECT_PTX_PTXBASE_TD
