ptxjit_add_component(PtxJitAnalysis MLIR
  Divergence.cpp
  Explain.cpp
  FlowOrder.cpp
  Induction.cpp
  LaneShape.cpp
  Polling.cpp
  Quotients.cpp
  Residues.cpp
  ShapeAnalysis.cpp
  ShapeTransfer.cpp
  Synchronization.cpp
  Walks.cpp)
