ptxjit_add_component(PtxJitEmit MLIR
  Emit.cpp
  Naming.cpp
  PrintAssembly.cpp
  PrintLLVM.cpp
  PrintMLIR.cpp
  TextBuilder.cpp)
