//===- PTXTextureOps.td - Textures and surfaces ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_DIALECT_PTX_PTXTEXTUREOPS_TD
#define PTXJIT_DIALECT_PTX_PTXTEXTUREOPS_TD

include "ptxjit/Dialect/PTX/PTXInterfaces.td"

def PTX_Geometry : PTX_Enum<"Geometry", "shape of a texture or surface", [
  ["OneD", "1d"], ["TwoD", "2d"], ["ThreeD", "3d"], ["LayeredOneD", "a1d"],
  ["LayeredTwoD", "a2d"], ["Cube", "cube"], ["LayeredCube", "acube"]]>;

def PTX_TextureOpInterface : PTX_OpInterface<"TextureOpInterface"> {
  let description = [{
    An op that reads the `abi::TextureDescriptor` to which an `i64` handle
    points. `ptx-expand-textures` replaces it by loads, arithmetic and branches.

    Like `ptx.load`, it tells MLIR nothing of its effects, which could be any. So
    two equal reads are never merged. That would change which products fuse, and
    would depend on whether a probe stands between them.
  }];
  let methods = [
    InterfaceMethod<"Whether it neither writes nor traps, and may go if unused.",
                    "bool", "onlyReads">,
    InterfaceMethod<"Roughly how many ops it becomes.", "unsigned",
                    "getExpandedSize">,
  ];
}

class PTX_TextureOp<string mnemonic, int size, list<Trait> traits = [],
                    bit onlyReads = true>
    : PTX_Op<mnemonic, !listconcat(traits, [PTX_TextureOpInterface,
          PTX_Until<"Lowering", "ptx-expand-textures">])> {
  let extraClassDeclaration =
      "bool onlyReads() { return " # !if(onlyReads, "true", "false") # "; }" #
      "unsigned getExpandedSize() { return " # size # "; }";
}

//===----------------------------------------------------------------------===//
// Textures
//===----------------------------------------------------------------------===//

class PTX_LookupOp<string mnemonic, int size, Type coordinate, dag args,
                   string format>
    : PTX_TextureOp<mnemonic, size, [AttrSizedOperandSegments]> {
  let arguments = !con((ins PTX_Geometry:$geometry, I64:$texture,
                            Optional<I32>:$layer,
                            Variadic<coordinate>:$coordinates,
                            Variadic<I32>:$offsets), args);
  let results = (outs I32:$first, I32:$second, I32:$third, I32:$fourth);
  let assemblyFormat = [{
    $geometry $texture `[` $coordinates `]` (`layer` $layer^)?
    (`offsets` `(` $offsets^ `)`)?
  }] # format # " attr-dict";
  let hasVerifier = 1;
}

def PTX_TextureFetchOp : PTX_LookupOp<"texture_fetch", 150, I32,
    (ins Optional<I32>:$level), "(`level` $level^)?"> {
  let summary = "Reads the texel at integer coordinates";
  let description = [{
    This is `tex` with `.s32` coordinates. There is one coordinate for each axis
    of the geometry, and a `layer` if that is `a1d`, `a2d` or `acube`. The low
    four bits of each of the `offsets`, as a signed number, are added to its
    coordinate.

    The results are the texel's four channels. The texture's format, which is
    known only at run time, says whether they are integers or the bits of
    `f32` values. A channel that the texture lacks is 0.

    No filter or address mode applies. Outside the texture the results are 0,
    but with the `level` of a mipmap the coordinates are clamped. The op need
    not see what the launch itself writes.

    ```mlir
    %r, %g, %b, %a = ptx.texture_fetch "2d" %texture[%x, %y] level %level
    ```
  }];
}

def PTX_TextureSampleOp : PTX_LookupOp<"texture_sample", 1200, F32,
    (ins Optional<I64>:$sampler, Optional<F32>:$level, Variadic<F32>:$dx,
         Variadic<F32>:$dy), [{
      (`with` $sampler^)? (`level` $level^)? (`dx` `(` $dx^ `)`)?
      (`dy` `(` $dy^ `)`)?
    }]> {
  let summary = "Filters the texels round a point";
  let description = [{
    This is `tex` with `.f32` coordinates. The operands and results are as for
    `ptx.texture_fetch`, but the filter and the address modes apply: those of
    the `sampler` if there is one, and else the texture's own. The three
    coordinates of a cube map are a direction.

    A mipmap is read at the given `level` of detail, or at the one that follows
    from the gradients `dx` and `dy`, which have one value for each axis.

    ```mlir
    %r, %g, %b, %a = ptx.texture_sample a2d %texture[%x, %y] layer %layer
    ```
  }];
}

def PTX_TextureChannel : PTX_Enum<"TextureChannel", "channel of a texel", [
  ["Red", "r"], ["Green", "g"], ["Blue", "b"], ["Alpha", "a"]]>;

def PTX_TextureGatherOp : PTX_LookupOp<"texture_gather", 500, F32,
    (ins Optional<I64>:$sampler, PTX_TextureChannel:$channel),
    "(`with` $sampler^)? `channel` $channel"> {
  let summary = "Reads one channel of the four texels round a point";
  let description = [{
    This is `tld4`, for two dimensions or a cube map. The operands are as for
    `ptx.texture_sample`, except that six bits of an offset count. If (0, 0) is
    the first of the texels that a linear filter would mix, the results come
    from (0, 1), (1, 1), (1, 0) and (0, 0).

    ```mlir
    %t:4 = ptx.texture_gather "2d" %texture[%x, %y] channel g
    ```
  }];
}

def PTX_TextureProperty : PTX_Enum<"TextureProperty", "property of a texture", [
  ["Width", "width"], ["Height", "height"], ["Depth", "depth"],
  ["Layers", "array_size"], ["Levels", "num_mipmap_levels"],
  ["Normalized", "normalized_coords"],
  ["ForcesUnnormalized", "force_unnormalized_coords"],
  ["Filter", "filter_mode"], ["AddressModeX", "addr_mode_0"],
  ["AddressModeY", "addr_mode_1"], ["AddressModeZ", "addr_mode_2"]]>;

def PTX_TextureQueryOp : PTX_TextureOp<"texture_query", 20> {
  let summary = "A property of a texture, a sampler or a surface";
  let description = [{
    This is `txq` and `suq`, with PTX's names and numbers. The `width`, `height`
    and `depth` may be asked of a `level` of a mipmap. A level that does not
    exist stands for the last.

    ```mlir
    %width = ptx.texture_query width %texture level %level
    ```
  }];
  let arguments = (ins PTX_TextureProperty:$property, I64:$handle,
                       Optional<I32>:$level);
  let results = (outs I32:$result);
  let assemblyFormat = "$property $handle (`level` $level^)? attr-dict";
  let hasVerifier = 1;
}

def PTX_HandleKind : PTX_Enum<"HandleKind", "kind of handle", [
  ["Texture", "texref"], ["Sampler", "samplerref"], ["Surface", "surfref"]]>;

def PTX_IsHandleOp : PTX_TextureOp<"is_handle", 5> {
  let summary = "Whether an address is a texture's, a sampler's or a surface's";
  let description = [{
    This is `istypep`. The address must be null or readable.

    ```mlir
    %p = ptx.is_handle surfref %address
    ```
  }];
  let arguments = (ins PTX_HandleKind:$kind, I64:$handle);
  let results = (outs I1:$result);
  let assemblyFormat = "$kind $handle attr-dict";
}

//===----------------------------------------------------------------------===//
// Surfaces
//===----------------------------------------------------------------------===//

def PTX_SurfaceEdge : PTX_Enum<"SurfaceEdge", "rule for a place outside", [
  ["Trap", "trap"], ["Clamp", "clamp"], ["Zero", "zero"]]>;

def PTX_SurfaceValue : AnyTypeOf<[I8, I16, I32, I64]>;

/// Even a load may end the launch.
class PTX_SurfaceOp<string mnemonic, dag args, string format, string types>
    : PTX_TextureOp<mnemonic, 100, [AttrSizedOperandSegments],
                    /*onlyReads=*/false> {
  let arguments = !con((ins PTX_Geometry:$geometry, PTX_SurfaceEdge:$edge,
                            I64:$surface, Optional<I32>:$layer,
                            Variadic<I32>:$coordinates), args);
  let assemblyFormat = [{
    $geometry $edge $surface `[` $coordinates `]` (`layer` $layer^)?
  }] # format # " attr-dict `:` " # types;
  let hasVerifier = 1;
}

def PTX_SurfaceLoadOp : PTX_SurfaceOp<"surface_load",
    (ins UnitAttr:$isVolatile), "(`volatile` $isVolatile^)?", "type($values)"> {
  let summary = "Reads one, two or four values from a surface";
  let description = [{
    This is `suld.b`. The first coordinate counts bytes, and the launch ends if
    it is not a multiple of the size of all the values. The low 16 bits of a
    `layer` count. A `volatile` load is like a `relaxed` `ptx.load`.

    | Edge | A place outside the surface |
    | --- | --- |
    | `trap` | Ends the launch |
    | `clamp` | Stands for the nearest place inside |
    | `zero` | Is read as 0, and is not written |

    ```mlir
    %v:2 = ptx.surface_load "2d" clamp %surface[%x, %y] : i16, i16
    ```
  }];
  let results = (outs Variadic<PTX_SurfaceValue>:$values);
}

def PTX_SurfaceStoreOp : PTX_SurfaceOp<"surface_store",
    (ins Variadic<PTX_SurfaceValue>:$values, UnitAttr:$formatted),
    "(`formatted` $formatted^)? `,` $values", "type($values)"> {
  let summary = "Writes one, two or four values to a surface";
  let description = [{
    This is `sust`, and finds its place as `ptx.surface_load` does. If it is
    `formatted`, the first coordinate counts texels, and the values are `i32`
    channels that are converted to the surface's format: an integer saturates,
    and a float is rounded towards zero.

    ```mlir
    ptx.surface_store "1d" trap %surface[%x] formatted, %r, %g : i32, i32
    ```
  }];
}

// Each is spelt as its `AtomicKind` is.
def PTX_SurfaceReduction : PTX_Enum<"SurfaceReduction", "surface reduction", [
  ["Add", "add"], ["And", "and"], ["Or", "or"], ["MinS", "mins"],
  ["MaxS", "maxs"], ["MinU", "minu"], ["MaxU", "maxu"]]>;

def PTX_SurfaceReduceOp : PTX_SurfaceOp<"surface_reduce",
    (ins PTX_SurfaceReduction:$kind, AnyTypeOf<[I32, I64]>:$value,
         UnitAttr:$formatted),
    "(`formatted` $formatted^)? `,` $kind $value", "type($value)"> {
  let summary = "Combines a value with one in a surface, atomically";
  let description = [{
    This is `sured`, and finds its place as `ptx.surface_load` does. If it is
    `formatted`, the first coordinate counts values, and `minu` and `maxu` are
    signed where the surface's format is.

    ```mlir
    ptx.surface_reduce "2d" zero %surface[%x, %y], add %value : i32
    ```
  }];
}

#endif // PTXJIT_DIALECT_PTX_PTXTEXTUREOPS_TD
