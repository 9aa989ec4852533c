ptxjit_add_component(PtxJitCompiler MLIR Compiler.cpp IRContexts.cpp)
ptxjit_add_component(PtxJitBackend Backend.cpp CombineInstructions.cpp
  DebugInfo.cpp ExtractRegions.cpp KernelCache.cpp Loader.cpp ObjectFile.cpp
  OutlineVectorOps.cpp SideObjects.cpp SplitLongBlocks.cpp WidenMasks.cpp)
