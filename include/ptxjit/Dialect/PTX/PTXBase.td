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
    in another state space is an `i32` offset into that space's *window*. A shared
    offset is signed, and so reaches the other blocks of a cluster. An access
    must be aligned to its size, or to its `ptx.alignment` if it has one.

    A function records its stage, and what is known of it, in these attributes.
    Any other attribute whose name starts with `ptx.` is an error.

    | Attribute of a function | From stage | Meaning |
    | --- | --- | --- |
    | `ptx.kernel` | `thread` | It is a kernel |
    | `ptx.stage` | `thread` | Its stage, which is `thread` if this is absent |
    | `ptx.windows` | `thread` | The sizes of the `const` and `param` windows |
    | `ptx.known_params` | `thread` | What every launch's parameters have in common |
    | `ptx.known_constants` | `thread` | Words of constant memory that are the same in every launch |
    | `ptx.known_textures` | `thread` | The formats of its textures in every launch |
    | `ptx.nounroll` | `thread` | Its loops are unrolled only where a pragma asks |
    | `ptx.remarks` | `thread` | Passes explain their decisions, as remarks |
    | `ptx.statistics` | `thread` | How often each optimisation has fired |
    | `ptx.local_bytes` | `thread` | The local memory of each thread |
    | `ptx.block` | `gang` | The block shape that it is specialised for |
    | `ptx.gang` | `gang` | The threads that run in step; required |
    | `ptx.alternatives` | `gang` | What the runtime may time against this code |
    | `ptx.zeroes_subnormals` | `gang` | Its arithmetic must read subnormal operands as zero |
    | `ptx.frame_bytes` | `regions` | What a block keeps while its threads wait |
    | `ptx.resume_points` | `regions` | What each region of a resumable kernel waits for |

    | Other attribute | On | Meaning |
    | --- | --- | --- |
    | `ptx.target` | the module | The CPU, which is the host's if this is absent |
    | `ptx.alignment` | an access | The power of two that must divide its address |
    | `ptx.incoherent` | a load | It need not see what threads write during the launch |
    | `ptx.deferred` | a global `ptx.atomic` | It may take effect at any time before the launch ends |
    | `ptx.no_wrap` | an extension | No two lanes' operands lie on either side of a wrap-around |
    | `ptx.uniform` | a branch | All lanes of a gang take the same edge |
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::func::FuncDialect", "::mlir::math::MathDialect"
  ];
  let hasOperationAttrVerify = 1;
  let useDefaultAttributePrinterParser = 1;
  let extraClassDeclaration = [{
    void registerAttributes();
    void registerMathOps();
    void registerTextureOps();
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
