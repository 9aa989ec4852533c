# A private header of another folder is included by its path from here.
include_directories(.)

# The compiler takes the longest to build, and the fuzzers cover it under ASan
# and UBSan. TSan needs it too, or misses the guards of its static variables.
if(PTXJIT_SANITIZER STREQUAL "thread")
  ptxjit_sanitize_folder()
endif()

add_library(ptxjit-pch OBJECT Precompiled.cpp)
target_precompile_headers(ptxjit-pch PRIVATE Precompiled.h)

# Every component, for the tools and tests that reach inside the engine.
add_library(ptxjit-engine STATIC)
target_link_libraries(ptxjit-engine PUBLIC ptxjit-llvm TBB::tbb ${LZ4_LIBRARY})

add_subdirectory(Support)
add_subdirectory(Dialect/PTX)
add_subdirectory(Target)
add_subdirectory(Frontend)
add_subdirectory(Analysis)
add_subdirectory(Transforms)
add_subdirectory(Conversion)
add_subdirectory(Pipeline)
add_subdirectory(JIT)
add_subdirectory(Emit)
ptxjit_sanitize_folder()
add_subdirectory(Runtime)
add_subdirectory(CUDA)
