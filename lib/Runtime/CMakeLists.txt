ptxjit_add_component(ptxjit-runtime
  ApiCall.cpp
  Arena.cpp
  Array.cpp
  BlockScheduler.cpp
  BlockSlot.cpp
  Capture.cpp
  Collectives.cpp
  Context.cpp
  Copy.cpp
  Crew.cpp
  Device.cpp
  DeviceHeap.cpp
  DeviceLimits.cpp
  Dispatcher.cpp
  Executable.cpp
  ExecutableGraph.cpp
  Fatbin.cpp
  FaultGuard.cpp
  Faults.cpp
  Fork.cpp
  Graph.cpp
  GraphUpdate.cpp
  Grid.cpp
  HostFunctions.cpp
  HostLimits.cpp
  HostProgram.cpp
  HostStack.cpp
  Image.cpp
  Inspection/AccessCosts.cpp
  Inspection/Findings.cpp
  Inspection/GlobalHistory.cpp
  Inspection/InitCheck.cpp
  Inspection/Inspection.cpp
  Inspection/MemoryCheck.cpp
  Inspection/PendingCopies.cpp
  Inspection/Profiler.cpp
  Inspection/RaceCheck.cpp
  Inspection/SyncCheck.cpp
  Inspection/ThreadOrder.cpp
  JobBoard.cpp
  Kernel.cpp
  KernelLimits.cpp
  Library.cpp
  Log.cpp
  Mapping.cpp
  Memory.cpp
  MemoryPool.cpp
  Module.cpp
  Occupancy.cpp
  Options.cpp
  Printf.cpp
  Program.cpp
  Signals.cpp
  Specialization.cpp
  Stream.cpp
  Texture.cpp
  Watchdog.cpp
  Work.cpp
  WorkerPool.cpp)

# The engine as its users see it: the runtime's API, and all that it needs of
# the compiler and LLVM. Its threads and signal handlers rule out unloading it.
add_library(ptxjit SHARED $<TARGET_OBJECTS:ptxjit-runtime> KeepStatics.cpp)
target_link_options(ptxjit PRIVATE
  LINKER:--wrap=__cxa_atexit,--wrap=__cxa_thread_atexit)
target_link_libraries(ptxjit PRIVATE ptxjit-engine)
ptxjit_export_only(ptxjit Exports.map)
