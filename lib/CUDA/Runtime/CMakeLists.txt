add_library(ptxjit-cudart-common OBJECT
  Copies.cpp
  Devices.cpp
  Graphs.cpp
  Kernels.cpp
  Memory.cpp
  Refusals.cpp
  Registry.cpp
  Textures.cpp)

foreach(major 12 13)
  ptxjit_add_stand_in(ptxjit-cudart${major} cudart ${major} "cuda;__cuda"
    Exports.cpp Release.cpp LINK ptxjit-cudart-common ptxjit-cuda ptxjit)
  target_compile_definitions(ptxjit-cudart${major} PRIVATE CUDART_MAJOR=${major})
endforeach()
