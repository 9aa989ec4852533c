ptxjit_add_component(PtxJitDialect MLIR
  Accesses.cpp
  Kernel.cpp
  PTXAttrs.cpp
  PTXDialect.cpp
  PTXMathOps.cpp
  PTXMatrixOps.cpp
  PTXOps.cpp
  PTXTextureOps.cpp
  Stages.cpp
  Statistics.cpp
  Utils/Expr.cpp
  Utils/IntBuilder.cpp
  Utils/LoopDepth.cpp
  Utils/Names.cpp
  Utils/Registers.cpp
  Utils/SharedFactor.cpp)
