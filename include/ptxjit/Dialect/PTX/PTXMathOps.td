//===- PTXMathOps.td - Arithmetic that arith lacks ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The only floating-point types are f32 and f64. A value of a narrower format
// is an integer that holds its bits. Unless an op says otherwise, which NaN it
// gives is open.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_DIALECT_PTX_PTXMATHOPS_TD
#define PTXJIT_DIALECT_PTX_PTXMATHOPS_TD

include "ptxjit/Dialect/PTX/PTXInterfaces.td"

/// Takes scalars or vectors alike, so that no pass needs to know it by name.
class PTX_MathOp<string mnemonic, list<Trait> traits = []>
    : PTX_Op<mnemonic, !listconcat(traits, ElementwiseMappable.traits,
          [Pure, PTX_Until<"Vector", "ptx-expand-math">])>;

def PTX_Float : TypeOrValueSemanticsContainer<AnyTypeOf<[F32, F64]>,
                                              "f32 or f64">;
def PTX_Word : TypeOrValueSemanticsContainer<I32, "i32">;
def PTX_Halves : TypeOrValueSemanticsContainer<AnyTypeOf<[I16, I32]>,
                                               "i16 or i32">;
def PTX_Single : TypeOrValueSemanticsContainer<F32, "f32">;

/// `odd` gives the neighbour whose last bit is set, unless the result is exact.
/// Rounding that again, to at least two bits fewer, equals rounding only once.
/// `rna` breaks ties away from zero.
def PTX_Rounding : PTX_Enum<"Rounding", "rounding mode", [
  ["Nearest", "rn"], ["NearestAway", "rna"], ["Zero", "rz"], ["Down", "rm"],
  ["Up", "rp"], ["Odd", "odd"]]>;

def PTX_DirectedRounding : ConfinedAttr<PTX_Rounding, [AttrConstraint<
  CPred<"::llvm::cast<::ptxjit::ptx::RoundingAttr>($_self).getValue() >= "
        "::ptxjit::ptx::Rounding::Zero">, "that is rz, rm, rp or odd">]>;

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

def PTX_Arithmetic : PTX_Enum<"Arithmetic", "IEEE 754 operation", [
  ["Add", "add"], ["Mul", "mul"], ["Fma", "fma"], ["Div", "div"],
  ["Sqrt", "sqrt"]]>;

def PTX_RoundedOp : PTX_MathOp<"rounded", [SameOperandsAndResultType]> {
  let summary = "An IEEE 754 operation that does not round to nearest";
  let arguments = (ins PTX_Arithmetic:$kind, PTX_DirectedRounding:$rounding,
                       Variadic<PTX_Float>:$inputs);
  let results = (outs PTX_Float:$result);
  let assemblyFormat = "$kind $rounding $inputs attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def PTX_ExactOp : PTX_Op<"exact", [Pure, SameOperandsAndResultType,
                                   PTX_Until<"Thread", "ptx-lower-exact">]> {
  let summary = "An IEEE 754 operation, with a GPU's NaNs and underflow";
  let description = [{
    A NaN is that of `ptx.settle`. Among f64 operands, a division prefers the
    first, and the others prefer the second and then the third. A negation does
    not change the NaN of an operand.

    With `ftz`, a subnormal operand counts as zero. So does a result that would
    be below the normal numbers if it were rounded to 24 bits. With `contract`,
    a product and a sum may fuse.
  }];
  let arguments = (ins PTX_Arithmetic:$kind, PTX_Rounding:$rounding,
                       Variadic<AnyTypeOf<[F32, F64]>>:$inputs, UnitAttr:$ftz,
                       UnitAttr:$contract);
  let results = (outs AnyTypeOf<[F32, F64]>:$result);
  let assemblyFormat = [{
    $kind $rounding (`ftz` $ftz^)? (`contract` $contract^)? $inputs attr-dict
    `:` type($result)
  }];
  let hasVerifier = 1;
}

def PTX_SettleOp : PTX_MathOp<"settle", [SameOperandsAndResultType]> {
  let summary = "Replaces a NaN by the one that a GPU's arithmetic gives";
  let description = [{
    For an f32, that is all ones but the sign. For an f64, it is the first NaN
    among the `sources`, made quiet, or else `0xfff8000000000000`.
  }];
  let arguments = (ins PTX_Float:$value, Variadic<PTX_Float>:$sources);
  let results = (outs PTX_Float:$result);
  let assemblyFormat = "$value (`from` $sources^)? attr-dict `:` type($result)";
  let hasFolder = 1;
}

def PTX_ApproxFunction : PTX_Enum<"ApproxFunction", "approximated function", [
  ["Ex2", "ex2"], ["Lg2", "lg2"], ["Sin", "sin"], ["Cos", "cos"],
  ["Tanh", "tanh"], ["Rsqrt", "rsqrt"], ["Rcp", "rcp"], ["Sqrt", "sqrt"]]>;

def PTX_ApproxOp : PTX_MathOp<"approx", [SameOperandsAndResultType]> {
  let summary = "A function, to the accuracy of PTX's `.approx` instructions";
  let description = [{
    With `ftz`, a subnormal operand or result counts as zero. With `exact`, the
    result has a GPU's bits, even if it is a NaN.
  }];
  let arguments = (ins PTX_ApproxFunction:$function, PTX_Single:$operand,
                       UnitAttr:$ftz, UnitAttr:$exact);
  let results = (outs PTX_Single:$result);
  let assemblyFormat = [{
    $function (`ftz` $ftz^)? (`exact` $exact^)? $operand attr-dict `:`
    type($result)
  }];
}

class PTX_ExtremumOp<string mnemonic>
    : PTX_MathOp<mnemonic, [SameOperandsAndResultType]> {
  let description = [{
    -0 is less than +0. If one operand is any NaN, the result is the other.
  }];
  let arguments = (ins PTX_Float:$lhs, PTX_Float:$rhs);
  let results = (outs PTX_Float:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($result)";
}

def PTX_MinOp : PTX_ExtremumOp<"min"> { let summary = "The lesser number"; }
def PTX_MaxOp : PTX_ExtremumOp<"max"> { let summary = "The greater number"; }

class PTX_ClampOp<string mnemonic>
    : PTX_MathOp<mnemonic, [SameOperandsAndResultType, Idempotent]> {
  let arguments = (ins PTX_Float:$operand);
  let results = (outs PTX_Float:$result);
  let assemblyFormat = "$operand attr-dict `:` type($result)";
}

def PTX_FlushOp : PTX_ClampOp<"flush"> {
  let summary = "Replaces a subnormal number by the zero of its sign";
  let hasFolder = 1;
}

def PTX_SaturateOp : PTX_ClampOp<"saturate"> {
  let summary = "Clamps to the range from +0 to 1; a NaN gives +0";
}

//===----------------------------------------------------------------------===//
// Conversions
//===----------------------------------------------------------------------===//

class PTX_ConversionOp<string mnemonic, string format> : PTX_MathOp<mnemonic> {
  let assemblyFormat =
      format # " $operand attr-dict `:` type($operand) `to` type($result)";
}

def PTX_ToFloatOp
    : PTX_ConversionOp<"to_float", "$rounding (`signed` $isSigned^)?"> {
  let summary = "Converts an integer or an f64, not rounding to nearest";
  let arguments = (ins PTX_DirectedRounding:$rounding,
                       SignlessIntegerOrFloatLike:$operand, UnitAttr:$isSigned);
  let results = (outs PTX_Float:$result);
  let hasVerifier = 1;
}

def PTX_ToIntegerOp : PTX_ConversionOp<"to_integer", "(`signed` $isSigned^)?"> {
  let summary = "Truncates and clamps to an integer; a NaN gives 0";
  let arguments = (ins PTX_Float:$operand, UnitAttr:$isSigned);
  let results = (outs SignlessIntegerLike:$result);
}

def PTX_NarrowFormat : PTX_Enum<"NarrowFormat", "floating-point format", [
  ["F16", "f16"], ["BF16", "bf16"], ["TF32", "tf32"], ["E4M3", "e4m3"],
  ["E5M2", "e5m2"]]>;

def PTX_NarrowOp : PTX_ConversionOp<"narrow",
    "$format $rounding (`satfinite` $satfinite^)?"> {
  let summary = "Rounds an f32 to a narrower format";
  let description = [{
    With `satfinite`, and always for `e4m3`, the largest number takes the place
    of infinity. A NaN gives all ones but the sign. A `tf32` has the layout of
    an f32.
  }];
  let arguments = (ins PTX_NarrowFormat:$format, PTX_Rounding:$rounding,
                       PTX_Single:$operand, UnitAttr:$satfinite);
  let results = (outs SignlessIntegerLike:$result);
  let hasVerifier = 1;
}

def PTX_WidenOp : PTX_ConversionOp<"widen", "$format"> {
  let summary = "The value of a narrow format's bits";
  let arguments = (ins PTX_NarrowFormat:$format, SignlessIntegerLike:$operand);
  let results = (outs PTX_Single:$result);
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Packed arithmetic
//===----------------------------------------------------------------------===//

def PTX_HalfOp : PTX_MathOp<"half", [SameOperandsAndResultType]> {
  let summary = "An `add`, `mul` or `fma` of 16-bit floats, or of pairs";
  let description = [{
    It rounds to nearest, once. A NaN gives all ones but the sign. `ftz`, which
    is only for `f16`, and `contract` are as in `ptx.exact`.
  }];
  let arguments = (ins PTX_Arithmetic:$kind, PTX_NarrowFormat:$format,
                       Variadic<PTX_Halves>:$inputs, UnitAttr:$ftz,
                       UnitAttr:$contract);
  let results = (outs PTX_Halves:$result);
  let assemblyFormat = [{
    $kind $format (`ftz` $ftz^)? (`contract` $contract^)? $inputs attr-dict `:`
    type($result)
  }];
  let hasVerifier = 1;
}

class PTX_BytesOp<string mnemonic, string format>
    : PTX_MathOp<mnemonic, [SameOperandsAndResultType]> {
  let results = (outs PTX_Word:$result);
  let assemblyFormat = format # " attr-dict `:` type($result)";
}

def PTX_DotOp : PTX_BytesOp<"dot",
    "$a (`signed` $aIsSigned^)? `,` $b (`signed` $bIsSigned^)? `,` $c"> {
  let summary = "`c` plus the four products of the bytes of `a` and `b`";
  let arguments = (ins PTX_Word:$a, PTX_Word:$b, PTX_Word:$c,
                       UnitAttr:$aIsSigned, UnitAttr:$bIsSigned);
}

def PTX_DistanceOp : PTX_BytesOp<"distance", "$a `,` $b"> {
  let summary = "The absolute differences of four pairs of unsigned bytes";
  let arguments = (ins PTX_Word:$a, PTX_Word:$b);
}

def PTX_PermuteOp : PTX_BytesOp<"permute", "$a `,` $b `by` $selectors"> {
  let summary = "Picks four of the bytes of `a` followed by `b`";
  let description = [{
    The four lowest nibbles of `selectors` pick one each. If a nibble's highest
    bit is set, the byte's sign fills the byte.
  }];
  let arguments = (ins PTX_Word:$a, PTX_Word:$b, PTX_Word:$selectors);
}

#endif // PTXJIT_DIALECT_PTX_PTXMATHOPS_TD
