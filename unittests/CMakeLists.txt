find_package(GTest REQUIRED)
ptxjit_sanitize_folder()

# ptxjit_add_unittest(<name> <library> <source>...)
function(ptxjit_add_unittest name library)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE ${library} GTest::gtest_main)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()

ptxjit_add_unittest(runtime-tests ptxjit-engine
  Frontend/SplitModuleTest.cpp
  Runtime/Devices/HostTest.cpp
  Runtime/Devices/IdentityTest.cpp
  Runtime/Inspection/HostArraysTest.cpp
  Runtime/Kernels/ParamsTest.cpp
  Runtime/Kernels/SpecializationTest.cpp
  Runtime/Kernels/TierTest.cpp
  Runtime/Kernels/TunerTest.cpp
  Runtime/Launch/BlockSchedulerTest.cpp
  Runtime/Launch/ClusterTest.cpp
  Runtime/Launch/BlockSupplyTest.cpp
  Runtime/Launch/CrewTest.cpp
  Runtime/Launch/GridTest.cpp
  Runtime/Launch/PrintfTest.cpp
  Runtime/Launch/ReductionCacheTest.cpp
  Runtime/Memory/DeviceHeapTest.cpp
  Runtime/Memory/MemoryTest.cpp
  Runtime/Memory/SharingTest.cpp
  Runtime/Signals/SignalsTest.cpp
  Runtime/Streams/NativeKernelTest.cpp
  Runtime/Streams/StreamTest.cpp
  Runtime/Support/ForkTest.cpp
  Runtime/Support/HostLimitsTest.cpp)
target_link_libraries(runtime-tests PRIVATE ptxjit-wrappers)
target_include_directories(runtime-tests PRIVATE ${PROJECT_SOURCE_DIR}/lib)

ptxjit_add_unittest(driver-tests ptxjit-cuda
  CUDA/DriverTest.cpp
  CUDA/FactsTest.cpp
  CUDA/GraphTest.cpp
  CUDA/LimitsTest.cpp
  CUDA/LoadingTest.cpp
  CUDA/TextureTest.cpp)
# A process of its own, so that its threads are the first to use the compiler.
ptxjit_add_unittest(stress-tests ptxjit-cuda CUDA/StressTest.cpp)
ptxjit_add_unittest(data-tests ptxjit-data CLI/DataTest.cpp Support/TextTest.cpp)

add_subdirectory(CUDA/BLAS)
add_subdirectory(CUDA/FFT)
add_subdirectory(CUDA/Random)
