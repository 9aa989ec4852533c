ptxjit_add_component(PtxJitPipeline MLIR Pipeline.cpp Registration.cpp)
