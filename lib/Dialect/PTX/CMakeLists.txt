ptxjit_add_component(PtxJitDialect MLIR
  Accesses.cpp
  IntBuilder.cpp
  Kernel.cpp
  LoopDepth.cpp
  PTXDialect.cpp
  PTXMathOps.cpp
  PTXMatrixOps.cpp
  PTXOps.cpp
  Registers.cpp
  Statistics.cpp)
