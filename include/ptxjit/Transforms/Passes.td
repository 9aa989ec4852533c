//===- Passes.td - Passes over the ptx dialect ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_TRANSFORMS_PASSES_TD
#define PTXJIT_TRANSFORMS_PASSES_TD

include "ptxjit/Transforms/StagedPass.td"

def AttachTarget : PTX_ModulePass<"ptx-attach-target",
    ["Thread", "Lowering", "Gang", "Regions", "Masked", "Vector"]> {
  let summary = "Say which CPU the later passes compile for";
  let description = [{
    Sets the module's `ptx.target`. `ptx-jit` does that itself, from `--mcpu`.
  }];
  let options = [
    Option<"cpu", "cpu", "std::string", [{"native"}],
           "A CPU as LLVM names it, or `native`">,
  ];
}

def Inline : PTX_ModulePass<"ptx-inline", ["Thread"]> {
  let summary = "Inline calls, within a budget";
  let description = [{
    Inlines from the leaves up. Recursive functions stay, and so do calls that
    would take their caller past the budget. Where there is recursion, little is
    copied of the functions that have several calls.
  }];
  let options = [
    Option<"budget", "budget", "unsigned", "::ptxjit::budget::kInlinedOps",
           "The size, in ops, to which a function may grow">,
  ];
}

def Simplify : PTX_Pass<"ptx-simplify",
    ["Thread", "Lowering", "Gang", "Regions", "Masked"]> {
  let summary = "Fold, and remove what is dead or redundant";
  let description = [{
    Does in a few linear sweeps what the other passes need of MLIR's
    `canonicalize` and `cse`, and looks through blends and address conversions.
  }];
}

def PromoteVariables : PTX_Pass<"ptx-promote-variables", ["Thread"]> {
  let summary = "Keep local variables in registers";
  let description = [{
    A variable that is accessed only at constant offsets, in whatever widths,
    becomes SSA values. That removes the `.param` traffic of inlined calls, and
    the stack frames of debug builds.
  }];
}

def FuseMultiplyAdd : PTX_Pass<"ptx-fuse-multiply-add", ["Thread"]> {
  let summary = "Decide which products and sums are fused";
  let description = [{
    Where PTX allows contraction, and the sums that use a product are all that
    use it, they become `math.fma`. All `contract` flags are then dropped, so
    that no later step, and so no option, can change a result.

    Under `--exact`, products and sums are `ptx.exact` or `ptx.half`, and fuse
    as they do in `ptxas`: also with `ftz` or a negation between them, but only
    within a basic block, and a product with one use before any other.
  }];
}

def InsertProbes : PTX_Pass<"ptx-insert-probes", ["Thread"], "Lowering"> {
  let summary = "Report accesses and synchronisation to the runtime";
  let description = [{
    Adds the probes of ABI/Probe.h that the profiler and the checks need. This
    comes after fusion, since a probe of a variable's address would keep it in
    memory, and so change what fuses.
  }];
  let options = [
    Option<"bounds", "bounds", "bool", "false",
           "Report accesses that may be out of bounds or misaligned">,
    Option<"accesses", "accesses", "bool", "false",
           "Report all global and shared accesses">,
    Option<"races", "races", "bool", "false",
           "Report those that may race, with what they write">,
    Option<"synchronization", "synchronization", "bool", "false",
           "Report barriers, warp operations and fences">,
    Option<"paramBytes", "param-bytes", "unsigned", "0",
           "The size of the kernel's parameters">,
  ];
}

def CheckAlignment : PTX_Pass<"ptx-check-alignment",
    ["Thread", "Lowering"], "Lowering"> {
  let summary = "Make misaligned accesses fault, as on a GPU";
  let description = [{
    Terms that are multiples of the alignment are dropped from an address. If
    only a constant is left, it needs no test at run time. Otherwise what is
    left, the *root*, is tested. It is usually a pointer that all threads share.
    One test serves all the accesses that it dominates, and stands in front of
    a loop that is sure to make the access.
  }];
}

def UntangleFlow : PTX_Pass<"ptx-untangle-flow",
    ["Thread", "Lowering"], "Lowering"> {
  let summary = "Bound the depth of loops, and the places that code branches to";
  let description = [{
    Later passes take time that grows with the square of either. So loops below
    a certain depth become one, whose header branches to theirs by a number.
    Where a loop or a stretch of code leaves for too many places, it goes to one
    such block instead. Each thread takes the path that it took before. A value
    whose definition no longer dominates its uses passes through local memory.
  }];
  let options = [
    Option<"depth", "depth", "unsigned", "::ptxjit::budget::kLoopDepth",
           "How deeply loops may nest">,
    Option<"places", "places", "unsigned", "::ptxjit::budget::kExitPlaces",
           "How many places a stretch of code may leave for">,
  ];
}

def LowerCalls : PTX_ModulePass<"ptx-lower-calls",
    ["Thread", "Lowering"], "Lowering"> {
  let summary = "Lay out local memory, and turn calls into branches";
  let description = [{
    Moves the functions that were not inlined into the kernel. Each thread keeps
    its frames and return points on a stack in local memory, so a recursive
    function may diverge and wait like any other code.
  }];
  let options = [
    Option<"stackBytes", "stack-bytes", "unsigned", "16384",
           "The size of each thread's stack, if it needs one">,
  ];
}

def NormalizeLoops : PTX_Pass<"ptx-normalize-loops",
    ["Thread", "Lowering", "Gang", "Regions"]> {
  let summary = "Give every cycle one way in and one way round";
  let description = [{
    A cycle with several entries gets a header that dispatches to them. Then
    each loop gets a preheader and a latch, and values leave it only as arguments
    of its exit blocks. The passes that need this form establish it themselves.
  }];
}

def Specialize : PTX_Pass<"ptx-specialize", ["Thread", "Lowering"], "Gang"> {
  let summary = "Fix the block shape, and pack threads into gangs";
  let description = [{
    Replaces `%ntid` by constants and `%tid` by a scalar plus a constant for
    each lane, and places each thread's local memory. Words of local memory, of 8
    bytes if most accesses are that long, are interleaved by lane, unless a generic
    address of it is taken. Such an address is the same in all threads, so an
    access that may get one moves it first.

    It also applies the kernel's `ptx.known_params`. A size that is known to be
    a multiple of the gang's width makes a test such as `i < n` the same in all
    lanes, and keeps indices from wrapping between them.
    A known stride gives lanes a known distance, and loops a known trip count.
    Loads of `ptx.known_constants` become those constants.

    If the warps of a block have nothing to do with each other, it can be divided
    along its last axis. Each part is then a block to the runtime, in a grid that
    is as many times longer, and the code works out the program's own indices.

    Unless a width is asked for, kernels with warp operations run a warp at a
    time, those that mostly chase pointers or whose branches are very tangled a
    thread at a time, and others as several vectors side by side. With
    `compact`, a large kernel's gang is one chunk of 32 lanes, however wide the
    CPU's vectors are, and so is any gang for which that width is asked.
  }];
  let options = [
    ListOption<"block", "block", "unsigned",
               "The block's extents; 0 leaves one to run time">,
    Option<"width", "width", "unsigned", "0",
           "Threads in a gang; 0 lets the pass choose">,
    Option<"jam", "jam", "bool", "true",
           "Whether a gang may be wider than it must be">,
    Option<"parts", "parts", "unsigned", "1",
           "Parts to divide a block into, if it can be; 0 lets the pass choose">,
    Option<"alternatives", "alternatives", "bool", "false",
           "Whether to record what else is worth trying">,
    Option<"compact", "compact", "bool", "false",
           "Prefer code that compiles quickly to code that runs quickly">,
  ];
}

def Unroll : PTX_Pass<"ptx-unroll", ["Gang"]> {
  let summary = "Unroll loops, as pragmas and options ask";
  let description = [{
    A `ptx.unroll_hint` at the start of a loop's header decides for that loop,
    then the kernel's `ptx.nounroll`, and then `unroll`, though `off` overrides
    them all. The hints are removed. Threads that could see each other in a loop
    stay in step as they were, so no result changes.
  }];
  let options = [
    Option<"mode", "unroll", "std::string", [{"auto"}],
           "auto, off, full or a factor">,
    Option<"threshold", "threshold", "unsigned",
           "::ptxjit::kUnrollThreshold",
           "The most ops that `auto` lets a loop's copies have">,
    Option<"ignorePragmas", "ignore-pragmas", "bool", "false",
           "Treat all loops as `unroll` says">,
    Option<"strategy", "strategy", "::ptxjit::UnrollStrategy",
           "::ptxjit::UnrollStrategy::Remainder",
           "For a trip count that is known only at run time", [{
      ::llvm::cl::values(
          clEnumValN(::ptxjit::UnrollStrategy::Remainder, "remainder",
                     "Loop over the copies, and then run what remains"),
          clEnumValN(::ptxjit::UnrollStrategy::Guarded, "guarded",
                     "Run the copies if they suffice, or else the loop"))
    }]>,
    Option<"maxGrowth", "max-growth", "unsigned",
           "::ptxjit::budget::kUnrollGrowth",
           "The most ops that a kernel may gain">,
  ];
}

def VersionBlocks : PTX_Pass<"ptx-version-blocks", ["Gang"]> {
  let summary = "Drop the range checks in thread blocks that cannot fail them";
  let description = [{
    A few scalar operations at the start of a block bound each index over all of
    the block's threads and loop iterations. If the bounds show that no range
    check fails, no clamp takes effect and no index wraps, the block runs a copy
    of the kernel without them, and so without their masks and guards. Divisions
    of 64-bit indices there take nvcc's short way through 32 bits.
  }];
}

def InterleaveLoops : PTX_Pass<"ptx-interleave-loops", ["Gang"]> {
  let summary = "Run grid-stride loops breadth-first over a block";
  let description = [{
    A grid-stride loop steps by the number of threads in the grid. A gang that
    runs it alone touches a cache line or two for each step. A barrier in the
    loop makes the block go through memory in longer runs, and its iterations
    need no mask.
  }];
}

def GroupRemainders : PTX_Pass<"ptx-group-remainders", ["Gang"]> {
  let summary = "Let lanes take turns at an unrolled loop, by their remainder";
  let description = [{
    nvcc unrolls `for (i = tid; i < n; i += step)` into a loop for the remainder
    of the trip count, and then the unrolled loop. Only lanes with the same
    remainder stay side by side in memory, so each such group runs in a turn of
    its own. Most gangs need one turn, and their accesses are plain vectors.
  }];
}

def GroupRows : PTX_Pass<"ptx-group-rows", ["Gang"]> {
  let summary = "Let lanes take turns by the row that a flat index falls into";
  let description = [{
    Many kernels divide one index by the sizes of an array. A gang may then span
    the end of a row, so its addresses have no shape. Here the lanes that share
    the first one's quotients go first, and then those of the next row. In each
    turn the quotients are scalars, and the accesses are plain vectors. The pass
    needs constant divisors, and accesses that gain more than the turns cost.
  }];
}

def SerializeWalks : PTX_Pass<"ptx-serialize-walks", ["Gang"]> {
  let summary = "Let the lanes that pass a test walk their lists one by one";
  let description = [{
    In a graph search, each thread tests its vertex, and a few then walk a list
    of edges. The test is quickest as vector code, and the walk as scalar code.
    So each lane that passes gets a turn of its own, in which all is scalar.
  }];
}

def ScalarizeLanes : PTX_Pass<"ptx-scalarize-lanes", ["Gang"]> {
  let summary = "Use scalars for code that only one lane of a chunk runs";
  let description = [{
    Under a test such as `tid.x == 0` or `lane == 0`, values are replaced by what
    they are in that lane, so that accesses need no gather.
  }];
}

def MergeAccesses : PTX_Pass<"ptx-merge-accesses", ["Gang"]> {
  let summary = "Join the accesses that a thread makes to adjacent addresses";
  let description = [{
    The fields of a structure, or the elements of an unrolled loop over a
    thread's own row, become one access of several values. That takes wide
    accesses and shuffles, where each field alone would take a gather. Accesses
    stay apart where neighbouring lanes' bytes overlap, as in a stencil.
  }];
}

def Prefetch : PTX_Pass<"ptx-prefetch", ["Gang"]> {
  let summary = "Prefetch what a later block will access";
  let description = [{
    A worker runs neighbouring blocks in turn, but tiles and grid-stride loops
    touch more streams at once than the CPU's prefetcher follows. Each regular
    global access is repeated, as a hint, for a larger `%ctaid.x` or for a later
    iteration of a loop with a long stride. Where a gang is one thread that
    reads a short list, it prefetches the lists that follow its own.
  }];
}

def DeferReductions : PTX_Pass<"ptx-defer-reductions", ["Gang"]> {
  let summary = "Let the runtime collect scattered reductions";
  let description = [{
    A *reduction* is a relaxed atomic on global memory whose result is unused.
    Where nothing that follows could tell when it takes effect, it is marked
    `ptx.deferred`. The worker then applies many reductions of one address with
    one atomic instruction. A kernel that waits for other threads is left alone,
    and so is one whose lanes' addresses have a shape.
  }];
}

def DropFlushes : PTX_Pass<"ptx-drop-flushes", ["Gang"]> {
  let summary = "Have the CPU read subnormal operands as zero, where `.ftz` asks for it";
  let description = [{
    With `--use_fast_math`, each instruction flushes its operands and its result,
    which takes twice as long as the instruction itself. If no op of the kernel
    needs to see a subnormal number, it runs in the CPU's mode that reads them as
    zero. Only values whose bits are used are then still flushed.
  }];
}

def PrintShapes : PTX_Pass<"ptx-print-shapes", ["Gang", "Regions"]> {
  let summary = "Report the lane shapes of marked ops, as remarks";
  let description = [{
    Reports the first result of each op that has a `show` attribute.
  }];
}

def SplitBarriers : PTX_Pass<"ptx-split-barriers", ["Gang"], "Regions"> {
  let summary = "Cut a kernel into regions between synchronisation points";
  let description = [{
    Where all threads provably meet at each barrier, each region becomes a loop
    over the block's gangs, and the kernel runs a whole block. Otherwise the
    kernel becomes *resumable*: it runs the one region that the runtime asks
    for, and records where each thread stops and what it waits for. Warp
    operations and the back edges of polling loops then end regions too. Up to
    where its lanes may wait apart, a warp stays in step: its warp operations
    end no region, and it keeps one copy of what its lanes share. If no lane can
    be missing, it needs no mask, and goes on by itself to a later region that
    waits for nothing.

    A polling loop, or a warp operation that lanes may reach apart, does not by
    itself make a kernel resumable. It gets a *stop*: threads that have gone
    round for a while, or that miss a member, leave the direct code there. Only
    the way from a stop to the next barrier gets a second, resumable copy.

    A value that crosses regions is recomputed if that is cheap, and otherwise
    kept in the frame: once for the block, the gang or the chunk if its shape
    allows, or else for each lane. Gangs may load different values from one
    address. Where that would decide whether they reach a barrier, a barrier
    behind the load gives them all the last gang's value.
  }];
  let options = [
    Option<"resumable", "resumable", "bool", "false",
           "Make any kernel resumable, so that the runtime orders its warps">,
  ];
}

def SplitGangLoops : PTX_Pass<"ptx-split-gang-loops", ["Regions"]> {
  let summary = "Leave out the gangs that a test of the thread index switches off";
  let description = [{
    Cuts a region's loop over gangs where tests such as `tid < 16` change their
    outcome. In each part the tests are constants, and a part that then does
    nothing is dropped.
  }];
}

def VersionLoops : PTX_Pass<"ptx-version-loops", ["Regions"]> {
  let summary = "Give inner loops under a condition an unmasked copy";
  let description = [{
    Nearly all gangs pass a test such as `i < n` whole. They run a copy of the
    loop in which nothing is masked, so chunks can share what they load.
  }];
}

def DivergenceToMask : PTX_Pass<"ptx-divergence-to-mask",
    ["Regions"], "Masked"> {
  let summary = "Turn branches that lanes may disagree on into masks";
  let description = [{
    Afterwards all lanes of a gang take every branch together. Ops with effects
    are guarded by their block's mask, joins blend, a block whose mask is empty
    is skipped, and branches that were uniform stay as they were.
  }];
}

def Schedule : PTX_Pass<"ptx-schedule", ["Vector"]> {
  let summary = "Order a basic block's ops so that their vectors fit the registers";
  let description = [{
    A GPU's thread has up to 255 registers, and its code advances all of its
    sums together. Where that would spill, a few results at a time are computed
    to their end, and one chunk after another. No op changes, so no result does.
  }];
}

#endif // PTXJIT_TRANSFORMS_PASSES_TD
