//===- PTXMbarrierOps.td - Barriers in memory -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_DIALECT_PTX_PTXMBARRIEROPS_TD
#define PTXJIT_DIALECT_PTX_PTXMBARRIEROPS_TD

defvar PTX_UntilLowerMbarriers = PTX_Until<"Lowering", "ptx-lower-mbarriers">;

class PTX_MbarrierOp<string mnemonic, dag args, string format, string types,
                     list<Trait> traits>
    : PTX_GuardedOp<"mbarrier_" # mnemonic,
          !con((ins PTX_Space:$space, PTX_Address:$address), args),
          "$space `[` $address `]`" # format, "type($address)" # types,
          !listconcat(traits, [PTX_UntilLowerMbarriers])> {
  let hasVerifier = 1;
}

class PTX_MbarrierAccessOp<string mnemonic, dag args, string format,
                           string types = "", list<Trait> traits = []>
    : PTX_MbarrierOp<mnemonic, args, format, types,
          !listconcat(traits, [PTX_SpaceOpInterface,
              DeclareOpInterfaceMethods<PTX_AccessOpInterface>])>;

def PTX_MbarrierInitOp
    : PTX_MbarrierAccessOp<"init", (ins I32:$count), "`count` $count"> {
  let summary = "Makes eight bytes of shared memory a barrier";
  let description = [{
    An *mbarrier* goes through *phases*. A phase ends, and the next begins, when
    `count` arrivals have been made in it and all the bytes that it was told to
    expect are complete. No mbarrier op waits: a thread tests, in a loop,
    whether a phase has ended. This op is a `weak` write.

    ```mlir
    ptx.mbarrier_init shared[%barrier] count %threads if %isFirst : i32
    ```
  }];
}

def PTX_MbarrierInvalOp : PTX_MbarrierOp<"inval", (ins), "", "", []> {
  let summary = "Ends the life of an mbarrier";
  let description = [{
    The program may then use its memory for something else. The op accesses
    nothing.
  }];
}

def PTX_MbarrierArriveOp : PTX_MbarrierAccessOp<"arrive",
    (ins PTX_Ordering:$ordering, I32:$count, Optional<I32>:$bytes,
         UnitAttr:$drop),
    "$ordering (`drop` $drop^)? `count` $count (`expect` $bytes^)?", "",
    [AttrSizedOperandSegments, PTX_PerThread]> {
  let summary = "Makes `count` arrivals at an mbarrier";
  let description = [{
    In the same atomic step, the phase is told to `expect` more bytes, and with
    `drop` each later phase takes `count` fewer arrivals. The ordering is
    `relaxed` or `release`. The result is the barrier's *state* before the step,
    which only `ptx.mbarrier_test` and `ptx.mbarrier_pending_count` can read.

    PTX's `.noComplete` is a promise that changes nothing here.

    ```mlir
    %state = ptx.mbarrier_arrive shared[%barrier] release count %one : i32
    ```
  }];
  let results = (outs I64:$state);
}

class PTX_MbarrierTransferOp<string mnemonic>
    : PTX_MbarrierAccessOp<mnemonic, (ins I32:$bytes), "`,` $bytes"> {
  let description = [{
    This is one atomic step, with the `relaxed` ordering. Bytes may be complete
    before they are expected.
  }];
}

def PTX_MbarrierExpectOp : PTX_MbarrierTransferOp<"expect_tx"> {
  let summary = "Makes an mbarrier's phase last until more bytes are complete";
}

def PTX_MbarrierCompleteOp : PTX_MbarrierTransferOp<"complete_tx"> {
  let summary = "Tells an mbarrier that some bytes are complete";
}

def PTX_MbarrierTestOp : PTX_MbarrierAccessOp<"test",
    (ins AnyTypeOf<[I32, I64]>:$phase, UnitAttr:$parity),
    "(`parity` $parity^)? `,` $phase", " `,` type($phase)"> {
  let summary = "Whether a phase of an mbarrier has ended";
  let description = [{
    This is both `test_wait` and `try_wait`, and is an `acquire` read. `phase`
    is the `i64` state that an arrival in that phase gave, or with `parity` an
    `i32` whose lowest bit is that of the phase's number. It must name the
    current phase or the one before.

    ```mlir
    %ended = ptx.mbarrier_test shared[%barrier], %state : i32, i64
    ```
  }];
  let results = (outs I1:$ended);
}

def PTX_MbarrierPendingCountOp
    : PTX_Op<"mbarrier_pending_count", [Pure, PTX_UntilLowerMbarriers]> {
  let summary = "The arrivals that were still missing in an mbarrier's state";
  let arguments = (ins I64:$state);
  let results = (outs I32:$count);
  let assemblyFormat = "$state attr-dict";
}

#endif // PTXJIT_DIALECT_PTX_PTXMBARRIEROPS_TD
