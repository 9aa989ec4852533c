//===- PTXMemoryOps.td - State spaces and accesses ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_DIALECT_PTX_PTXMEMORYOPS_TD
#define PTXJIT_DIALECT_PTX_PTXMEMORYOPS_TD

def PTX_Space : PTX_Enum<"Space", "state space", [
  ["Generic", "generic"], ["Global", "global"], ["Shared", "shared"],
  ["Local", "local"], ["Const", "const"], ["Param", "param"],
  ["Frame", "frame"]]>;

def PTX_Ordering : PTX_Enum<"Ordering", "memory ordering", [
  ["Weak", "weak"], ["Relaxed", "relaxed"], ["Acquire", "acquire"],
  ["Release", "release"], ["AcqRel", "acq_rel"], ["SeqCst", "seq_cst"]]>;

def PTX_Address : AnyTypeOf<[I32, I64], "address", "::mlir::IntegerType">;

def PTX_WindowOp : PTX_Op<"window", [Pure]> {
  let summary = "The host address at which a state space starts";
  let description = [{
    For `global`, this is where the module's variables start. For `local`, it is
    where the whole block's local memory starts, not the thread's.
  }];
  let arguments = (ins PTX_Space:$space);
  let results = (outs I64:$result);
  let assemblyFormat = "$space attr-dict";
  let hasVerifier = 1;
}

def PTX_ToGenericOp : PTX_Op<"to_generic", [Pure, PTX_UntilSpecialize]> {
  let summary = "The generic address of an offset into a window";
  let description = [{
    As on a GPU, that of a local variable is the same in all threads, and each
    finds its own variable there.
  }];
  let arguments = (ins PTX_Space:$space, I32:$offset);
  let results = (outs I64:$result);
  let assemblyFormat = "$space $offset attr-dict";
  let hasVerifier = 1;
}

def PTX_FromGenericOp : PTX_Op<"from_generic", [Pure, PTX_UntilSpecialize]> {
  let summary = "The offset into a window of a generic address";
  let arguments = (ins PTX_Space:$space, I64:$address);
  let results = (outs I32:$result);
  let assemblyFormat = "$space $address attr-dict";
  let hasVerifier = 1;
}

def PTX_InSpaceOp : PTX_Op<"in_space", [Pure, PTX_UntilSpecialize]> {
  let summary = "Whether a generic address lies in a state space";
  let arguments = (ins PTX_Space:$space, I64:$address);
  let results = (outs I1:$result);
  let assemblyFormat = "$space $address attr-dict";
}

def PTX_VariableOp : PTX_Op<"variable",
    [MemoryEffects<[MemAlloc]>, PTX_UntilLowerCalls]> {
  let summary = "The local address of a variable of this function";
  let description = [{
    Stands in the entry block. The `.param` variables of a call are local
    variables too, which the callee is given by address.
  }];
  let arguments = (ins I32Attr:$size, I32Attr:$alignment);
  let results = (outs I32:$result);
  let assemblyFormat = "$size `align` $alignment attr-dict";
}

def PTX_AllocaOp : PTX_Op<"alloca", [PTX_UntilLowerCalls]> {
  let summary = "Takes local memory from the stack until the function returns";
  let arguments = (ins I32:$size, I32Attr:$alignment);
  let results = (outs I32:$result);
  let assemblyFormat = "$size `align` $alignment attr-dict";
}

def PTX_StackSaveOp : PTX_Op<"stack_save", [PTX_UntilLowerCalls]> {
  let summary = "Reads the stack pointer";
  let results = (outs I32:$result);
  let assemblyFormat = "attr-dict";
}

def PTX_StackRestoreOp : PTX_Op<"stack_restore", [PTX_UntilLowerCalls]> {
  let summary = "Sets the stack pointer";
  let arguments = (ins I32:$pointer);
  let assemblyFormat = "$pointer attr-dict";
}

class PTX_AccessOp<string mnemonic, dag args, string format, string types,
                   list<Trait> traits = []>
    : PTX_GuardedOp<mnemonic,
          !con((ins PTX_Space:$space, PTX_Ordering:$ordering,
                    PTX_Address:$address), args),
          "$ordering $space `[` $address `]`" # format,
          "type($address) `,` " # types,
          !listconcat(traits, [PTX_SpaceOpInterface,
              DeclareOpInterfaceMethods<PTX_AccessOpInterface>])> {
  let hasVerifier = 1;
}

def PTX_LoadOp : PTX_AccessOp<"load", (ins), "", "type($values)"> {
  let summary = "Reads consecutive values of one type";
  let description = [{
    `.volatile` is the `relaxed` ordering. A loop that waits on a load that is
    not `weak` lets other threads run.
  }];
  let results = (outs Variadic<AnyType>:$values);
}

def PTX_StoreOp : PTX_AccessOp<"store", (ins Variadic<AnyType>:$values),
    "`,` $values", "type($values)", [AttrSizedOperandSegments]> {
  let summary = "Writes consecutive values of one type";
}

def PTX_AtomicKind : PTX_Enum<"AtomicKind", "atomic operation", [
  ["Add", "add"], ["And", "and"], ["Or", "or"], ["Xor", "xor"],
  ["MinS", "mins"], ["MaxS", "maxs"], ["MinU", "minu"], ["MaxU", "maxu"],
  ["Exch", "exch"], ["Inc", "inc"], ["Dec", "dec"], ["AddF", "addf"]]>;

def PTX_AtomicOp : PTX_AccessOp<"atomic",
    (ins PTX_AtomicKind:$kind, AnySignlessInteger:$value), "$kind $value",
    "type($value)", [AllTypesMatch<["value", "result"]>, PTX_PerThread]> {
  let summary = "A read-modify-write that gives the old value";
  let description = [{
    `addf` takes the bits as an f32 or an f64. In global memory, it flushes an
    f32's subnormal operands and result.
  }];
  let results = (outs AnySignlessInteger:$result);
}

def PTX_AtomicUpdateOp : PTX_AccessOp<"atomic_update",
    (ins Variadic<AnyType>:$inputs), "`(` $inputs `)` $body",
    "functional-type($inputs, $result)",
    [AttrSizedOperandSegments, IsolatedFromAbove, PTX_PerThread]> {
  let summary = "Any other read-modify-write";
  let description = [{
    The body takes the old value, an integer of up to 128 bits, followed by the
    inputs, and yields the new value. It has no side effects and may run more
    than once. Compare-and-swap and sums of 16-bit floats are written so.
  }];
  let results = (outs AnySignlessInteger:$result);
  let regions = (region SizedRegion<1>:$body);
}

def PTX_YieldOp : PTX_Op<"yield",
    [Pure, Terminator, HasParent<"AtomicUpdateOp">]> {
  let summary = "Gives the new value of a `ptx.atomic_update`";
  let arguments = (ins AnySignlessInteger:$value);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}

def PTX_PrefetchOp : PTX_Op<"prefetch"> {
  let summary = "Hints that a global address, valid or not, will be accessed";
  let arguments = (ins I64:$address);
  let assemblyFormat = "$address attr-dict";
}

def PTX_FenceOp : PTX_Op<"fence", [PTX_Syncs<"Fence", true>]> {
  let summary = "Orders the thread's accesses as other blocks see them";
  let description = [{
    A `relaxed` fence is one of block scope. A block runs on one CPU thread at a
    time, so it only keeps the compiler from moving accesses across it.
  }];
  let arguments = (ins PTX_Ordering:$ordering);
  let assemblyFormat = "$ordering attr-dict";
}

#endif // PTXJIT_DIALECT_PTX_PTXMEMORYOPS_TD
