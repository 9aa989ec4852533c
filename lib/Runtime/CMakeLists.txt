ptxjit_add_component(ptxjit-runtime
  Api/ApiCall.cpp
  Api/Environment.cpp
  Api/HostFile.cpp
  Api/HostProgram.cpp
  Api/Library.cpp
  Devices/Attributes.cpp
  Devices/Device.cpp
  Devices/Host.cpp
  Devices/Identity.cpp
  Devices/WarmUp.cpp
  Executable.cpp
  Inspection/AccessCosts.cpp
  Inspection/AsyncCheck.cpp
  Inspection/ClusterOrder.cpp
  Inspection/Findings.cpp
  Inspection/GlobalHistory.cpp
  Inspection/HostArrays.cpp
  Inspection/InitCheck.cpp
  Inspection/Inspection.cpp
  Inspection/Leaks.cpp
  Inspection/MemoryCheck.cpp
  Inspection/PendingCopies.cpp
  Inspection/Profiler.cpp
  Inspection/RaceCheck.cpp
  Inspection/StallCheck.cpp
  Inspection/SyncCheck.cpp
  Inspection/ThreadOrder.cpp
  Kernels/Build.cpp
  Kernels/Kernel.cpp
  Kernels/KernelClusters.cpp
  Kernels/KernelLimits.cpp
  Kernels/Lookahead.cpp
  Kernels/MemoryFacts.cpp
  Kernels/Module.cpp
  Kernels/Occupancy.cpp
  Kernels/Params.cpp
  Kernels/Specialization.cpp
  Kernels/Tuner.cpp
  Kernels/Variants.cpp
  Launch/BlockScheduler.cpp
  Launch/BlockSlot.cpp
  Launch/BlockSupply.cpp
  Launch/BulkCopies.cpp
  Launch/BulkReductions.cpp
  Launch/Cluster.cpp
  Launch/Collectives.cpp
  Launch/Crew.cpp
  Launch/Faults.cpp
  Launch/Grid.cpp
  Launch/GridLaunch.cpp
  Launch/HostFunctions.cpp
  Launch/Observer.cpp
  Launch/Printf.cpp
  Launch/ReductionCache.cpp
  Launch/Worker.cpp
  Loading/Fatbin.cpp
  Loading/Image.cpp
  Loading/Program.cpp
  Memory/Arena.cpp
  Memory/Array.cpp
  Memory/DeviceHeap.cpp
  Memory/Exchange.cpp
  Memory/Memory.cpp
  Memory/PhysicalMemory.cpp
  Memory/VirtualMemory.cpp
  Nested/GridRuntime.cpp
  Nested/LaunchTree.cpp
  Nested/Queries.cpp
  Nested/Transfer.cpp
  Settings/DeviceLimits.cpp
  Settings/Options.cpp
  Signals/FaultGuard.cpp
  Signals/Signals.cpp
  Signals/Watchdog.cpp
  Streams/Capture.cpp
  Streams/ConditionalNodes.cpp
  Streams/Context.cpp
  Streams/Copy.cpp
  Streams/ExecutableGraph.cpp
  Streams/Graph.cpp
  Streams/GraphMemory.cpp
  Streams/GraphUpdate.cpp
  Streams/MemoryPool.cpp
  Streams/NativeKernel.cpp
  Streams/SharedRecords.cpp
  Streams/Stream.cpp
  Streams/Values.cpp
  Streams/Work.cpp
  Support/Fork.cpp
  Support/HostLimits.cpp
  Support/HostStack.cpp
  Support/Log.cpp
  Support/Mapping.cpp
  Support/SharedFile.cpp
  Support/TimeSummary.cpp
  Textures/Allocation.cpp
  Textures/Texture.cpp
  Threads/Background.cpp
  Threads/Dispatcher.cpp
  Threads/JobBoard.cpp
  Threads/WorkerPool.cpp)

# What a binary needs if the compiler is to run in its background.
add_library(ptxjit-wrappers OBJECT KeepStatics.cpp WatchLocks.cpp)
set(wrapped __cxa_atexit __cxa_thread_atexit __cxa_guard_acquire
  __cxa_guard_release pthread_mutex_lock pthread_mutex_unlock pthread_once
  pthread_rwlock_rdlock pthread_rwlock_unlock pthread_rwlock_wrlock)
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
target_link_options(ptxjit-wrappers INTERFACE ${wrapped})

# The engine as its users see it: the runtime's API, and all that it needs of
# the compiler and LLVM. Its threads and signal handlers rule out unloading it.
add_library(ptxjit SHARED $<TARGET_OBJECTS:ptxjit-runtime>)
target_link_libraries(ptxjit PRIVATE ptxjit-wrappers ptxjit-engine)
ptxjit_export_only(ptxjit Exports.map)
