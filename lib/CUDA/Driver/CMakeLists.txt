add_library(ptxjit-cuda SHARED
  Core/ContextSettings.cpp
  Core/Contexts.cpp
  Core/Devices.cpp
  Core/Hints.cpp
  Core/Init.cpp
  Core/Logs.cpp
  Core/Peers.cpp
  Core/Streams.cpp
  Exports.cpp
  Graphs/Captures.cpp
  Graphs/GraphAttributes.cpp
  Graphs/GraphExecs.cpp
  Graphs/GraphNodes.cpp
  Graphs/GraphQueries.cpp
  Graphs/Graphs.cpp
  Graphs/UserObjects.cpp
  Launch/Launches.cpp
  Launch/NativeLaunches.cpp
  Launch/OldLaunches.cpp
  Launch/PtxRun.cpp
  Launch/Values.cpp
  Memory/Advice.cpp
  Memory/Allocations.cpp
  Memory/BatchCopies.cpp
  Memory/BoxCopies.cpp
  Memory/Copies.cpp
  Memory/Ipc.cpp
  Memory/Locations.cpp
  Memory/Pointers.cpp
  Memory/Pools.cpp
  Memory/TensorMaps.cpp
  Memory/VirtualMemory.cpp
  Modules/Functions.cpp
  Modules/Libraries.cpp
  Modules/Links.cpp
  Modules/Loading.cpp
  Modules/Modules.cpp
  Modules/Occupancy.cpp
  Textures/Arrays.cpp
  Textures/TextureObjects.cpp
  Textures/TextureReferences.cpp)
target_compile_definitions(ptxjit-cuda PRIVATE PTXJIT_IN_DRIVER)
target_link_libraries(ptxjit-cuda PRIVATE ptxjit)
ptxjit_export_only(ptxjit-cuda Exports.map)
set_target_properties(ptxjit-cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
