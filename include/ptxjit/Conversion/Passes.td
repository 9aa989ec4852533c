//===- Passes.td - Passes that leave the ptx dialect ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_CONVERSION_PASSES_TD
#define PTXJIT_CONVERSION_PASSES_TD

include "ptxjit/Transforms/StagedPass.td"

def LowerExact : PTX_Pass<"ptx-lower-exact", ["Thread"]> {
  let summary = "Turn `ptx.exact` into the CPU's arithmetic and its corrections";
  let description = [{
    The pass runs under `--exact`, once it is decided what fuses. A `ptx.settle`
    stays only where the program can see the bits of a NaN, as in a store.
  }];
}

def ChooseApproximations : PTX_Pass<"ptx-choose-approximations", ["Thread"]> {
  let summary = "Decide which approximations have a GPU's bits";
  let description = [{
    Those do whose result is only narrowed to 16 bits, at once or after
    arithmetic with constants. CUDA's functions of 16-bit floats have that form,
    and correct for a GPU's errors. The other reciprocals and square roots
    become correctly rounded ones.

    With `exact`, all have a GPU's bits. A function of a constant then becomes
    its correctly rounded value, as it does in `ptxas`.
  }];
  let options = [
    Option<"exact", "exact", "bool", "false", "Give all of them a GPU's bits">
  ];
}

def ShareSamplers : PTX_ModulePass<"ptx-share-samplers",
    ["Thread", "Lowering"], "Lowering"> {
  let summary = "Make like reads of unknown textures call one function";
  let description = [{
    Code that reads a texture of any format has a thousand ops, so three or more
    like reads share it. That compiles sooner and runs more slowly. A call
    changes where diverged lanes meet again, so the pass leaves a module alone
    if its threads could tell.
  }];
}

def ExpandTextures : PTX_Pass<"ptx-expand-textures",
    ["Thread", "Lowering"], "Lowering"> {
  let summary = "Expand texture and surface ops into loads, arithmetic and branches";
  let description = [{
    The code reads the format and the modes from the descriptor at run time,
    unless `ptx.known_textures` gives them. It computes only the channels that are
    used, and none of its products and sums may fuse. The pass comes after
    `ptx-insert-probes`, since these accesses keep within their objects by
    themselves, and the descriptors are not the program's.
  }];
}

def LowerMbarriers : PTX_Pass<"ptx-lower-mbarriers",
    ["Thread", "Lowering"], "Lowering"> {
  let summary = "Turn mbarrier ops into loads, stores and atomics";
  let description = [{
    An mbarrier is 64 bits that hold its counts and its phase. An arrival is a
    `ptx.atomic_update` of them, and a test is an `acquire` load, so a loop that
    waits for a phase polls memory like any other. The pass is the last before
    `ptx-specialize`, which chooses a gang by what loops do and what they cost.
  }];
}

def OrderWarpgroups : PTX_Pass<"ptx-order-warpgroups",
    ["Thread", "Lowering"], "Lowering"> {
  let summary = "Keep a warp from releasing tiles that its warpgroup still needs";
  let description = [{
    On a GPU, the four warps of a warpgroup perform a `wgmma` together, and
    programs let one thread announce that its tiles may be overwritten. Here
    each warp computes its rows when its turn comes. So a barrier of the
    warpgroup follows a `ptx.wgmma` from which a thread can get to something
    that may overwrite shared memory or tell another thread to, before the next
    `ptx.wgmma` or a barrier at which the four meet anyway. The pass also drops
    the ops that commit products and wait for them.

    Programs also let a product read what the other three warps have just
    stored. So a `ptx.wgmma_fence` becomes such a barrier if a store to shared
    memory can come before it with no barrier between them.
  }];
}

def Vectorize : PTX_ModulePass<"ptx-vectorize", ["Masked"], "Vector"> {
  let summary = "Turn a gang's masked program into vector code";
  let description = [{
    A value with a lane shape stays scalar, and any other becomes one vector for
    each chunk. An access becomes a scalar, a run of plain vectors or a gather,
    by the shape of its address. The kernel gets the signature of
    `abi::KernelEntry`.

    With `compact`, the aim is little code: an access has no second path for
    full gangs, and moves no lane on its own outside a loop. In a large kernel,
    one whose shape would have to be tested is a gather from the start.
  }];
  let options = [
    Option<"compact", "compact", "bool", "false",
           "Prefer code that compiles quickly to code that runs quickly">
  ];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect", "::mlir::vector::VectorDialect",
    "::ptxjit::ptx::PTXDialect"
  ];
}

def ExpandMath : PTX_ModulePass<"ptx-expand-math", ["Vector"]> {
  let summary = "Expand the dialect's arithmetic into inline code";
  let description = [{
    The code gives the same bits on every CPU and at every width. Where the
    target has an instruction that gives those very bits, it is used. The tables
    that the code reads from memory become constants of the module.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::math::MathDialect",
    "::mlir::vector::VectorDialect"
  ];
}

def ConvertToLLVM : PTX_ModulePass<"ptx-convert-to-llvm", ["Vector"], "LLVM"> {
  let summary = "Convert vectorised kernels to the LLVM dialect";
  let description = [{
    Applies MLIR's own patterns, and drops the functions' `ptx` attributes.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

#endif // PTXJIT_CONVERSION_PASSES_TD
