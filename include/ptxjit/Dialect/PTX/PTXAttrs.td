//===- PTXAttrs.td - What is known of a kernel ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_DIALECT_PTX_PTXATTRS_TD
#define PTXJIT_DIALECT_PTX_PTXATTRS_TD

include "mlir/IR/AttrTypeBase.td"
include "ptxjit/Dialect/PTX/PTXBase.td"

class PTX_Attr<string name, string attrMnemonic> : AttrDef<PTX_Dialect, name> {
  let mnemonic = attrMnemonic;
  let assemblyFormat = "`<` struct(params) `>`";
}

// In the order in which a kernel passes through them.
def PTX_Stage : PTX_Enum<"Stage", "stage of compilation", [
    ["Thread", "thread"], ["Lowering", "lowering"], ["Gang", "gang"],
    ["Regions", "regions"], ["Masked", "masked"], ["Vector", "vector"],
    ["LLVM", "llvm"]]> {
  let genSpecializedAttr = 0;
}

def PTX_StageAttr : EnumAttr<PTX_Dialect, PTX_Stage, "stage"> {
  let summary = "How far a function has been compiled";
  let description = [{
    | Stage | The function is |
    | --- | --- |
    | `thread` | One thread's program, for any block shape |
    | `lowering` | The same, with code of the compiler's own, which must not be fused or probed |
    | `gang` | The same, for one block shape and one width of gang |
    | `regions` | A block's program, or one region's; no barrier is left |
    | `masked` | The same, and all lanes of a gang take every branch together |
    | `vector` | Scalars and vectors; of this dialect, only arithmetic is left |
    | `llvm` | In the LLVM dialect |

    The verifier refuses an op that an earlier stage should have lowered.
  }];
  let assemblyFormat = "`<` $value `>`";
}

def PTX_TargetAttr : PTX_Attr<"Target", "target"> {
  let summary = "The CPU that a module is compiled for";
  let description = [{
    `cpu` is a name that LLVM knows, or `native` for the host's.
  }];
  let parameters = (ins StringRefParameter<>:$cpu);
}

def PTX_WindowsAttr : PTX_Attr<"Windows", "windows"> {
  let summary = "The bytes of constant memory and of parameters";
  let parameters = (ins "unsigned":$constants, "unsigned":$params);
}

def PTX_KnownParamsAttr : PTX_Attr<"KnownParams", "known_params"> {
  let summary = "What the parameters of every launch have in common";
  let description = [{
    For each 32-bit word of the parameters, `multiples` has a power of two that
    divides it, and `values` has its value or -1. Either list may end early.
  }];
  let parameters = (ins "::mlir::DenseI32ArrayAttr":$multiples,
                        "::mlir::DenseI32ArrayAttr":$values);
  let genVerifyDecl = 1;
}

def PTX_KnownConstantsAttr : PTX_Attr<"KnownConstants", "known_constants"> {
  let summary = "What constant memory holds in every launch";
  let description = [{
    The 32-bit word at each of the `offsets` has the matching one of the
    `values`. The offsets count bytes, and are in increasing order.
  }];
  let parameters = (ins "::mlir::DenseI32ArrayAttr":$offsets,
                        "::mlir::DenseI32ArrayAttr":$values);
  let genVerifyDecl = 1;
}

def PTX_KnownTextureAttr : PTX_Attr<"KnownTexture", "known_texture"> {
  let summary = "The format and the modes that a texture has in every launch";
  let description = [{
    The descriptor of a `reference` lies at `offset` in the global window. Any
    other texture's handle is the parameter at that offset. `format` has the
    words that the `abi::TextureDescriptor` starts with.
  }];
  let parameters = (ins "bool":$reference, "uint64_t":$offset,
                        "::mlir::DenseI32ArrayAttr":$format);
  let genVerifyDecl = 1;
}

def PTX_KnownTexturesAttr : PTX_Attr<"KnownTextures", "known_textures"> {
  let summary = "The textures, samplers and surfaces whose formats are known";
  let parameters = (ins ArrayRefParameter<"KnownTextureAttr">:$textures);
  let assemblyFormat = "`<` $textures `>`";
}

def PTX_AlternativesAttr : PTX_Attr<"Alternatives", "alternatives"> {
  let summary = "Other ways to run a kernel, which only timing can rank";
  let description = [{
    `widths` are other widths of gang, the most promising first. The blocks of a
    `divisible` kernel may be run in parts.
  }];
  let parameters = (ins "::mlir::DenseI32ArrayAttr":$widths, "bool":$divisible);
}

def PTX_BlockAttr : PTX_Attr<"Block", "block"> {
  let summary = "The extents of a thread block";
  let description = [{
    An extent of 0 is known only at run time.
  }];
  let parameters = (ins "unsigned":$x, "unsigned":$y, "unsigned":$z);
  let assemblyFormat = "`<` params `>`";
  let genVerifyDecl = 1;
}

def PTX_GangAttr : PTX_Attr<"Gang", "gang"> {
  let summary = "How threads are packed into vectors";
  let description = [{
    `width` consecutive threads run in step, as vectors of `chunk` lanes each.
    Both are powers of two.
  }];
  let parameters = (ins "unsigned":$width, "unsigned":$chunk);
  let genVerifyDecl = 1;
}

def PTX_WaitParameter : AttrParameter<"::ptxjit::abi::Wait", "kind of wait"> {
  let parser = "parseWait($_parser)";
  let printer = "$_printer << stringifyWait($_self)";
}

def PTX_ResumePointAttr : PTX_Attr<"ResumePoint", "resume_point"> {
  let summary = "What threads wait for in front of a region, and at which line";
  let parameters = (ins PTX_WaitParameter:$wait, "unsigned":$line);
  let assemblyFormat = "`<` $wait `at` $line `>`";
}

def PTX_ResumePointsAttr : PTX_Attr<"ResumePoints", "resume_points"> {
  let summary = "A resume point for each region";
  let parameters = (ins ArrayRefParameter<"ResumePointAttr">:$points);
  let assemblyFormat = "`<` $points `>`";
}

#endif // PTXJIT_DIALECT_PTX_PTXATTRS_TD
