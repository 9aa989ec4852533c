//===- PTXMatrixOps.td - Matrices and bulk copies -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A *tile* is a matrix of 8 rows that one register of a warp holds. Lanes 4r to
// 4r + 3 hold row r, from left to right, each with as many elements as fit its
// register, the first lowest. An address of type `i32` is in shared memory, and
// one of type `i64` is a host address.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_DIALECT_PTX_PTXMATRIXOPS_TD
#define PTXJIT_DIALECT_PTX_PTXMATRIXOPS_TD

include "ptxjit/Dialect/PTX/PTXInterfaces.td"

def PTX_MatrixElement : PTX_Enum<"MatrixElement", "type of a factor", [
  ["F16", "f16"], ["BF16", "bf16"], ["TF32", "tf32"], ["E4M3", "e4m3"],
  ["E5M2", "e5m2"], ["F64", "f64"], ["S8", "s8"], ["U8", "u8"], ["S4", "s4"],
  ["U4", "u4"], ["B1", "b1"]]>;

def PTX_MmaMode : PTX_Enum<"MmaMode", "way to multiply and add", [
  ["Plain", "plain"], ["Sparse", "sparse"], ["Zero", "rz"], ["Down", "rm"],
  ["Up", "rp"], ["Satfinite", "satfinite"], ["And", "and"], ["Xor", "xor"]]>;

def PTX_MmaOp : PTX_Op<"mma", [Pure, PTX_Syncs<"WholeWarp">,
                               AttrSizedOperandSegments,
                               RangedTypesMatchWith<"results are like `c`",
                                   "c", "d", "$_self">]> {
  let summary = "D = A B + C, for 8 columns and for 8 or 16 rows";
  let description = [{
    `a` has the tiles of A, column after column, and `b` those of the transpose
    of B. For each 8 rows, `c` and `d` have two values: a tile of the even
    columns and a tile of the odd ones.

    Each product is added with one rounding, in an order that is the same for
    all elements of D, and for `f64` is that of the columns of A. With `exact`,
    narrower floats are [added as on a GPU](exact.md#tensor-instructions), in one
    step; `halves` then says that C and D are f16 numbers, held as f32.

    | Mode | Meaning |
    | --- | --- |
    | `sparse` | An element of A that is -0 is absent, and gives no product |
    | `rz`, `rm`, `rp` | The rounding |
    | `satfinite` | An integer result is clamped, and does not wrap |
    | `and`, `xor` | What stands for the product of two bits |
  }];
  let arguments = (ins PTX_MmaMode:$mode, UnitAttr:$exact, UnitAttr:$halves,
                       PTX_MatrixElement:$aElement,
                       Variadic<AnyTypeOf<[I32, F64]>>:$a,
                       PTX_MatrixElement:$bElement,
                       Variadic<AnyTypeOf<[I32, F64]>>:$b,
                       Variadic<AnyTypeOf<[I32, F32, F64]>>:$c);
  let results = (outs Variadic<AnyTypeOf<[I32, F32, F64]>>:$d);
  let assemblyFormat = [{
    $mode (`exact` $exact^)? (`halves` $halves^)?
    $aElement `(` $a `)` $bElement `(` $b `)` `+` `(` $c `)` attr-dict `:`
    `(` type($a) `)` `(` type($b) `)` `(` type($c) `)`
  }];
  let hasVerifier = 1;
}

def PTX_WgmmaOp : PTX_GuardedOp<"wgmma",
    (ins PTX_MmaMode:$mode, UnitAttr:$exact,
         PTX_MatrixElement:$aElement, Variadic<I32>:$a,
         PTX_MatrixElement:$bElement, UnitAttr:$transposed, I32:$start,
         I64:$descriptor, I1:$adds, Variadic<AnyTypeOf<[I32, F32]>>:$c),
    [{$mode (`exact` $exact^)? $aElement `(` $a `)` $bElement
      (`transposed` $transposed^)? ` ` `[` $start `,` $descriptor `]`
      `+` $adds `(` $c `)`}], "type($c)",
    [PTX_Syncs<"WholeWarp">, AttrSizedOperandSegments,
     RangedTypesMatchWith<"results are like `c`", "c", "d", "$_self">,
     DeclareOpInterfaceMethods<PTX_AccessOpInterface>]> {
  let summary = "A warp's 16 rows of D = A B + C, with B in shared memory";
  let description = [{
    This is a `ptx.mma` for every 8 columns, whose sums follow each other in `c`
    and `d`. Where floats have sums of type `i32`, each is a tile of f16. C
    counts as zero unless `adds` holds.

    B lies from `start` on, with the strides and the swizzle that `descriptor`
    gives in the format of the PTX manual. Its rows of 16 bytes run along K, or
    with `transposed` along N. The op's one `Access` is the row at `start`, and
    stands for all the rows of B. `start`, `descriptor`, `adds` and the
    guard are the same in all lanes.
  }];
  let results = (outs Variadic<AnyTypeOf<[I32, F32]>>:$d);
  let extraClassDeclaration = [{
    bool hasPackedSums();
    /// The tiles of B along K and along N.
    unsigned getDepth() { return getA().size() / 2; }
    unsigned getWidth() { return getC().size() / (hasPackedSums() ? 2 : 4); }
  }];
  let hasVerifier = 1;
}

class PTX_WgmmaMarkOp<string mnemonic, dag args, string format>
    : PTX_GuardedOp<mnemonic, args, format, "",
                    [PTX_Until<"Lowering", "ptx-order-warpgroups">]> {
  let description = [{
    A `ptx.wgmma` is complete at once, so only the checks have a use for this.
  }];
}

def PTX_WgmmaFenceOp : PTX_WgmmaMarkOp<"wgmma_fence", (ins), ""> {
  let summary = "Orders earlier uses of registers before later `ptx.wgmma`s";
}

def PTX_WgmmaCommitOp : PTX_WgmmaMarkOp<"wgmma_commit", (ins), ""> {
  let summary = "Makes a group of the `ptx.wgmma`s that are in none";
}

def PTX_WgmmaWaitOp
    : PTX_WgmmaMarkOp<"wgmma_wait", (ins I32Attr:$pending), "$pending"> {
  let summary = "Waits for all groups but the last `pending`";
}

defvar PTX_PartialAccess =
    DeclareOpInterfaceMethods<PTX_AccessOpInterface, ["buildCondition"]>;

class PTX_TileAccessOp<string mnemonic, dag args, string format, string types,
                       list<Trait> traits = []>
    : PTX_GuardedOp<mnemonic,
          !con((ins AnyTypeOf<[I32, I64]>:$address, UnitAttr:$transposed), args),
          "(`transposed` $transposed^)? ` ` `[` $address `]`" # format,
          "type($address)" # types,
          !listconcat(traits, [PTX_Syncs<"WholeWarp">, PTX_PartialAccess])> {
  let description = [{
    Lane 8i + r gives the address of the 16 bytes of row r of tile i. With
    `transposed`, they are column r of a tile of 16-bit elements. The guard is
    the same in all lanes.
  }];
  let hasVerifier = 1;
}

def PTX_LoadTilesOp
    : PTX_TileAccessOp<"load_tiles", (ins), "", " `->` type($tiles)"> {
  let summary = "Reads up to four tiles";
  let results = (outs Variadic<I32>:$tiles);
}

def PTX_StoreTilesOp : PTX_TileAccessOp<"store_tiles",
    (ins Variadic<I32>:$tiles), "`,` $tiles", "", [AttrSizedOperandSegments]> {
  let summary = "Writes up to four tiles";
}

def PTX_CopyOp : PTX_GuardedOp<"copy",
    (ins ConfinedAttr<I32Attr, [IntPositive, IntMaxValue<16>]>:$size,
         I32:$target, I64:$source, I32:$available),
    "$size `to` `[` $target `]` `from` `[` $source `]` `,` $available", "",
    [PTX_PartialAccess]> {
  let summary = "Copies `size` bytes from a host address to shared memory";
  let description = [{
    Only the first `available` bytes are read; zeros stand for the others.
  }];
}

#endif // PTXJIT_DIALECT_PTX_PTXMATRIXOPS_TD
