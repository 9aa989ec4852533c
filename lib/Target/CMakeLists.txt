ptxjit_add_component(PtxJitTarget MLIR
  CostModel.cpp
  TargetInfo.cpp
  X86/PinMaskedLoads.cpp
  X86/X86.cpp
  X86/X86MathShortcuts.cpp)
