add_library(ptxjit-cuda SHARED
  Allocations.cpp
  Arrays.cpp
  BoxCopies.cpp
  Captures.cpp
  ContextSettings.cpp
  Contexts.cpp
  Copies.cpp
  Devices.cpp
  Exports.cpp
  Functions.cpp
  GraphAttributes.cpp
  GraphExecs.cpp
  GraphNodes.cpp
  GraphQueries.cpp
  Graphs.cpp
  Init.cpp
  Launches.cpp
  Libraries.cpp
  Links.cpp
  Loading.cpp
  Modules.cpp
  Occupancy.cpp
  OldLaunches.cpp
  Pointers.cpp
  Pools.cpp
  PtxRun.cpp
  Streams.cpp
  TextureObjects.cpp
  TextureReferences.cpp)
target_compile_definitions(ptxjit-cuda PRIVATE PTXJIT_IN_DRIVER)
target_link_libraries(ptxjit-cuda PRIVATE ptxjit)
ptxjit_export_only(ptxjit-cuda Exports.map)
set_target_properties(ptxjit-cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
