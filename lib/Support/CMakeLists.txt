ptxjit_add_component(PtxJitSupport Text.cpp)
