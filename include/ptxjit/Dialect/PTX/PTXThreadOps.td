//===- PTXThreadOps.td - Identity, predicates and control -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_DIALECT_PTX_PTXTHREADOPS_TD
#define PTXJIT_DIALECT_PTX_PTXTHREADOPS_TD

def PTX_SpecialRegister : PTX_Enum<"SpecialRegister", "special register", [
  ["TidX", "tid_x"], ["TidY", "tid_y"], ["TidZ", "tid_z"],
  ["NtidX", "ntid_x"], ["NtidY", "ntid_y"], ["NtidZ", "ntid_z"],
  ["CtaidX", "ctaid_x"], ["CtaidY", "ctaid_y"], ["CtaidZ", "ctaid_z"],
  ["NctaidX", "nctaid_x"], ["NctaidY", "nctaid_y"], ["NctaidZ", "nctaid_z"],
  ["DynamicSharedBytes", "dynamic_shared_bytes"], ["Worker", "worker"],
  ["Workers", "workers"], ["GridId", "grid_id"],
  ["WorkspaceHigh", "workspace_high"], ["WorkspaceLow", "workspace_low"],
  ["ClusterX", "cluster_x"], ["ClusterY", "cluster_y"],
  ["ClusterZ", "cluster_z"], ["ClusterRank", "cluster_rank"],
  ["IsExplicitCluster", "is_explicit_cluster"],
  ["ResumeRegion", "resume_region"], ["ResumeThread", "resume_thread"],
  ["ResumeLanes", "resume_lanes"]]>;

def PTX_SpecialRegisterOp : PTX_Op<"sreg",
    [Pure, DeclareOpInterfaceMethods<PTX_TransientOpInterface>]> {
  let summary = "Reads a special register";
  let description = [{
    All but `tid` are the same throughout a block, and are fields of
    `abi::BlockContext`.
  }];
  let arguments = (ins PTX_SpecialRegister:$reg);
  let results = (outs I32:$result);
  let assemblyFormat = "$reg attr-dict";
}

def PTX_ThreadIdOp : PTX_Op<"threadid", [Pure, PTX_UntilSpecialize]> {
  let summary = "The thread's linear index in its block";
  let results = (outs I32:$result);
  let assemblyFormat = "attr-dict";
}

def PTX_LaneIdOp : PTX_Op<"laneid", [Pure, PTX_UntilSpecialize]> {
  let summary = "The thread's index in its warp";
  let results = (outs I32:$result);
  let assemblyFormat = "attr-dict";
}

def PTX_UndefOp : PTX_Op<"undef", [Pure]> {
  let summary = "The content of a register that nothing has written";
  let description = [{
    Any value will do, but unlike poison it harms nothing that is computed from
    it.
  }];
  let results = (outs AnyType:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

def PTX_BlendOp : PTX_Op<"blend",
    [Pure, AllTypesMatch<["written", "kept", "result"]>]> {
  let summary = "A register after a write under a predicate";
  let description = [{
    Threads whose predicate holds get `written`, and the others `kept`. Guarded
    instructions produce it, and so do the joins of divergent paths.
  }];
  let arguments = (ins I1:$predicate, AnyType:$written, AnyType:$kept);
  let results = (outs AnyType:$result);
  let assemblyFormat =
      "$predicate `,` $written `,` $kept attr-dict `:` type($result)";
  let hasFolder = 1;
}

def PTX_ReadOp : PTX_Op<"read"> {
  let summary = "Reads a numbered register";
  let description = [{
    Scaffolding for building SSA form: `promoteRegisters` removes it, so it
    never reaches another pass.
  }];
  let arguments = (ins I32Prop:$index);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$index attr-dict `:` type($result)";
}

def PTX_WriteOp : PTX_Op<"write"> {
  let summary = "Writes a numbered register; see `ptx.read`";
  let arguments = (ins I32Prop:$index, AnyType:$value);
  let assemblyFormat = "$index `,` $value attr-dict `:` type($value)";
}

def PTX_ExitOp : PTX_Op<"exit", [Terminator, PTX_UntilSplitBarriers]> {
  let summary = "Ends the thread, from any depth of calls";
  let assemblyFormat = "attr-dict";
}

def PTX_Fault : PTX_Enum<"Fault", "reason to end a launch", [
  ["Trap", "trap"], ["Assert", "assert"], ["StackOverflow", "stack_overflow"],
  ["InvalidCall", "invalid_call"], ["OutsideSurface", "outside_surface"],
  ["Misaligned", "misaligned"]]>;

def PTX_TrapOp : PTX_GuardedOp<"trap",
    (ins PTX_Fault:$fault, Optional<I32>:$thread), "$fault (`by` $thread^)?", "",
    [AttrSizedOperandSegments]> {
  let summary = "Ends the launch with an error";
  let description = [{
    `thread` is the thread's index in its block, which `ptx-specialize` adds.
  }];
  let builders = [
    OpBuilder<(ins "Fault":$fault, "::mlir::Value":$guard), [{
      build($_builder, $_state, fault, /*thread=*/nullptr, guard,
            /*live=*/false);
    }]>
  ];
  let hasVerifier = 1;
}

def PTX_HostCallOp : PTX_GuardedOp<"host_call",
    (ins StrAttr:$callee, Variadic<I64>:$inputs, Optional<I32>:$thread),
    "$callee `(` $inputs `)` (`by` $thread^)?", "",
    [AttrSizedOperandSegments, PTX_PerThread, PTX_Syncs<"Turns">]> {
  let summary = "Calls a function of the runtime, one thread after another";
  let description = [{
    The callee is one of `abi::HostFunction`, by name. `thread` is as for
    `ptx.trap`.
  }];
  let results = (outs I64:$result);
  let builders = [
    OpBuilder<(ins "::llvm::StringRef":$callee, "::mlir::ValueRange":$inputs,
                   "::mlir::Value":$guard), [{
      build($_builder, $_state, callee, inputs, /*thread=*/nullptr, guard,
            /*live=*/false);
    }]>
  ];
  let hasVerifier = 1;
}

def PTX_UnrollHintOp : PTX_Op<"unroll_hint",
                              [PTX_Until<"Gang", "ptx-unroll">]> {
  let summary = "An unrolling pragma, in the header of its loop";
  let description = [{
    A count of 1 is `nounroll`, and 0 asks for the whole loop.
  }];
  let arguments = (ins I32Attr:$count);
  let assemblyFormat = "$count attr-dict";
}

#endif // PTXJIT_DIALECT_PTX_PTXTHREADOPS_TD
