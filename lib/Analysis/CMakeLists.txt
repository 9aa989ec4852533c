ptxjit_add_component(PtxJitAnalysis MLIR
  BlockOrder.cpp
  Divergence.cpp
  Explain.cpp
  Induction.cpp
  LaneShape.cpp
  Polling.cpp
  Residues.cpp
  ShapeAnalysis.cpp
  ShapeTransfer.cpp
  Synchronization.cpp)
