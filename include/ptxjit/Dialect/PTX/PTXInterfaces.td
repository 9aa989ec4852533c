//===- PTXInterfaces.td - Interfaces of ptx ops ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_DIALECT_PTX_PTXINTERFACES_TD
#define PTXJIT_DIALECT_PTX_PTXINTERFACES_TD

include "ptxjit/Dialect/PTX/PTXBase.td"

class PTX_OpInterface<string name> : OpInterface<name> {
  let cppNamespace = "::ptxjit::ptx";
}

def PTX_GuardedOpInterface : PTX_OpInterface<"GuardedOpInterface"> {
  let description = [{
    An op with an optional `i1` guard. A thread whose guard is false skips the
    op, and the results are unspecified for it. `live` promises that the guard
    holds for at least one thread of the gang.
  }];
  let methods = [
    InterfaceMethod<"", "::mlir::TypedValue<::mlir::IntegerType>", "getGuard">,
    InterfaceMethod<"", "::mlir::MutableOperandRange", "getGuardMutable">,
    InterfaceMethod<"", "bool", "getLive">,
    InterfaceMethod<"", "void", "setLive", (ins "bool":$live)>,
  ];
}

/// Adds the guard after the op's own arguments, and after `format`.
class PTX_GuardedOp<string mnemonic, dag args, string format, string types = "",
                    list<Trait> traits = []>
    : PTX_Op<mnemonic, !listconcat(traits, [PTX_GuardedOpInterface])> {
  let arguments = !con(args, (ins Optional<I1>:$guard, UnitAttr:$live));
  let assemblyFormat = format # " (`if` $guard^)? (`live` $live^)? attr-dict" #
                       !if(!empty(types), "", " `:` " # types);
}

class PTX_Trait<string name, code methods = "">
    : NativeOpTrait<name, [], methods> {
  let cppNamespace = "::ptxjit::ptx::trait";
}

// PTXInterfaces.h says what this means.
def PTX_PerThread : PTX_Trait<"PerThread">;

def PTX_TransientOpInterface : PTX_OpInterface<"TransientOpInterface"> {
  let description = [{
    An op that a pass other than `ptx-vectorize` lowers. Any other op of the
    dialect may stay until the stage `masked`.
  }];
  let methods = [InterfaceMethod<"", "Lifetime", "getLifetime">];
}

/// The op may be there up to `stage`, and `pass` lowers it.
class PTX_Until<string stage, string pass> : TraitList<[
  PTX_TransientOpInterface,
  PTX_Trait<"Transient", "static Lifetime getLifetime() { return {Stage::" #
                         stage # ", \"" # pass # "\"}; }">]>;

def PTX_AccessOpInterface : PTX_OpInterface<"AccessOpInterface"> {
  let description = [{
    An op that reads or writes memory which the program can address.
  }];
  let methods = [
    InterfaceMethod<"The ranges of memory that a thread accesses, in turn.",
                    "Accesses", "getAccesses">,
    InterfaceMethod<[{
      Builds whether a thread whose guard holds makes `access`. Returns null if
      every such thread does.
    }], "::mlir::Value", "buildCondition",
        (ins "::mlir::ImplicitLocOpBuilder &":$builder,
             "const Access &":$access), "", "return {};">,
  ];
}

def PTX_SpaceOpInterface : PTX_OpInterface<"SpaceOpInterface"> {
  let description = [{
    An op that makes one access, at once and for its own thread, in any state
    space. A pass may change the space and the address.
  }];
  let methods = [
    InterfaceMethod<"", "Space", "getSpace">,
    InterfaceMethod<"", "void", "setSpace", (ins "Space":$space)>,
    InterfaceMethod<"", "::mlir::TypedValue<::mlir::IntegerType>",
                    "getAddress">,
    InterfaceMethod<"", "::mlir::OpOperand &", "getAddressMutable">,
  ];
}

def PTX_SyncOpInterface : PTX_OpInterface<"SyncOpInterface"> {
  let description = [{
    An op at which it matters where the other threads are.
  }];
  let methods = [
    InterfaceMethod<"Which threads matter, and how.", "Sync", "getSync">,
    InterfaceMethod<"Whether the op orders the accesses around it.", "bool",
                    "ordersMemory", (ins), "", "return false;">,
  ];
}

/// `kind` is a case of `Sync`.
class PTX_Syncs<string kind, bit ordersMemory = false> : TraitList<[
  PTX_SyncOpInterface,
  PTX_Trait<"Synchronizing",
            "static Sync getSync() { return Sync::" # kind # "; }" #
            !if(ordersMemory, "static bool ordersMemory() { return true; }",
                "")>]>;

def PTX_WaitOpInterface : PTX_OpInterface<"WaitOpInterface"> {
  let description = [{
    An op at which a thread meets the others that name the same key.
  }];
  let methods = [
    InterfaceMethod<"What the runtime's scheduler does for it.",
                    "::ptxjit::abi::Wait", "getWait">,
    InterfaceMethod<"A barrier's number, or the set of member lanes.",
                    "::mlir::Value", "getKey">,
  ];
}

#endif // PTXJIT_DIALECT_PTX_PTXINTERFACES_TD
