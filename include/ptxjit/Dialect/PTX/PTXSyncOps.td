//===- PTXSyncOps.td - Barriers and warp operations -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_DIALECT_PTX_PTXSYNCOPS_TD
#define PTXJIT_DIALECT_PTX_PTXSYNCOPS_TD

def PTX_BarrierOp : PTX_Op<"barrier",
    [AttrSizedOperandSegments, PTX_Syncs<"Barrier", true>, PTX_WaitOpInterface,
     PTX_UntilSplitBarriers]> {
  let summary = "Waits for other threads of the block";
  let description = [{
    Waits for `count` threads, or for all that have not exited. With `arrive`
    the thread is counted but goes on. With a `vote`, the result is the number
    of threads whose vote holds.

    Numbers from 16 on stand for the barriers of warpgroups and of the cluster,
    as `ABI/Barriers.h` says.
  }];
  let arguments = (ins I32:$id, Optional<I32>:$count, Optional<I1>:$vote,
                       UnitAttr:$arrive);
  let results = (outs Optional<I32>:$votes);
  let assemblyFormat = [{
    (`arrive` $arrive^)? $id (`count` $count^)? (`vote` $vote^)? attr-dict
    (`:` type($votes)^)?
  }];
  let extraClassDeclaration = [{
    abi::Wait getWait() {
      return getArrive() ? abi::Wait::Arrive : abi::Wait::Barrier;
    }
    ::mlir::Value getKey() { return getId(); }
  }];
  let hasVerifier = 1;
}

/// Waits for the lanes in `members` that have not exited, wherever they are in
/// the program, and exchanges data with them.
class PTX_WarpOp<string mnemonic, dag args, string format, string types = "",
                 bit ordersMemory = false>
    : PTX_GuardedOp<mnemonic, !con((ins I32:$members), args),
                    format # " `among` $members", types,
                    [PTX_Syncs<"MemberLanes", ordersMemory>,
                     PTX_WaitOpInterface]> {
  let extraClassDeclaration = [{
    abi::Wait getWait();
    ::mlir::Value getKey() { return getMembers(); }
  }];
}

def PTX_WarpSyncOp : PTX_WarpOp<"warp_sync", (ins), "", "", true> {
  let summary = "Waits for the member lanes";
}

def PTX_ShuffleOp : PTX_WarpOp<"shuffle", (ins I32:$value, I32:$lane),
                               "$value `from` $lane"> {
  let summary = "The value that another lane, from 0 to 31, passes";
  let results = (outs I32:$result);
}

def PTX_VoteOp : PTX_WarpOp<"vote", (ins I1:$predicate), "$predicate"> {
  let summary = "The set of member lanes whose predicate holds";
  let results = (outs I32:$result);
}

def PTX_MatchOp : PTX_WarpOp<"match", (ins AnyTypeOf<[I32, I64]>:$value),
                             "$value", "type($value)"> {
  let summary = "The set of member lanes that pass the same value as this one";
  let results = (outs I32:$result);
}

def PTX_ReduceKind : PTX_Enum<"ReduceKind", "warp reduction", [
  ["Add", "add"], ["And", "and"], ["Or", "or"], ["Xor", "xor"],
  ["MinS", "mins"], ["MaxS", "maxs"], ["MinU", "minu"], ["MaxU", "maxu"]]>;

def PTX_ReduceOp : PTX_WarpOp<"reduce", (ins PTX_ReduceKind:$kind, I32:$value),
                              "$kind $value"> {
  let summary = "Combines the values of the member lanes";
  let results = (outs I32:$result);
}

def PTX_ActiveMaskOp : PTX_GuardedOp<"activemask", (ins), "", "",
                                     [PTX_Syncs<"ActiveLanes">]> {
  let summary = "The set of lanes that execute this op together";
  let results = (outs I32:$result);
}

#endif // PTXJIT_DIALECT_PTX_PTXSYNCOPS_TD
