//===- PTXGangOps.td - Operations on threads in step ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A gang is the set of threads that run as the lanes of one piece of vector
// code. Passes introduce these ops; the frontend emits none of them.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_DIALECT_PTX_PTXGANGOPS_TD
#define PTXJIT_DIALECT_PTX_PTXGANGOPS_TD

def PTX_GangIdOp : PTX_Op<"gangid", [Pure, PTX_UntilSplitBarriers]> {
  let summary = "The gang's index in its block";
  let results = (outs I32:$result);
  let assemblyFormat = "attr-dict";
}

def PTX_SlotOp : PTX_Op<"slot", [Pure, PTX_UntilSplitBarriers]> {
  let summary = "Which gang-sized part of the block's local memory is the gang's";
  let description = [{
    Gangs that are under way at the same time have different ones. Only
    `ptx-split-barriers` knows whether any are, so it chooses.
  }];
  let results = (outs I32:$result);
  let assemblyFormat = "attr-dict";
}

def PTX_LaneConstantOp : PTX_Op<"lane_constant", [Pure]> {
  let summary = "A constant for each lane of the gang";
  let arguments = (ins DenseI64ArrayAttr:$values);
  let results = (outs AnySignlessInteger:$result);
  let assemblyFormat = "$values attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def PTX_ExpectOp : PTX_Op<"expect", [Pure, SameOperandsAndResultType]> {
  let summary = "Hints that a value is a scalar plus a lane pattern";
  let description = [{
    The result is the operand. An access through it tests the hint first.
  }];
  let arguments = (ins AnySignlessInteger:$value, DenseI64ArrayAttr:$pattern);
  let results = (outs AnySignlessInteger:$result);
  let assemblyFormat = "$value $pattern attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def PTX_AnyOp : PTX_Op<"any", [Pure]> {
  let summary = "Whether a predicate holds in some lane of the gang";
  let arguments = (ins I1:$predicate);
  let results = (outs I1:$result);
  let assemblyFormat = "$predicate attr-dict";
  let hasFolder = 1;
}

def PTX_FullOp : PTX_GuardedOp<"full", (ins), ""> {
  let summary = "Whether every lane of the gang executes this op";
  let description = [{
    Code that a branch on it leads to needs no mask.
  }];
  let results = (outs I1:$result);
}

def PTX_FirstLaneOp : PTX_GuardedOp<"first_lane", (ins), ""> {
  let summary = "The index in the gang of the first lane that executes this op";
  let results = (outs I32:$result);
}

#endif // PTXJIT_DIALECT_PTX_PTXGANGOPS_TD
