# Finds LLVM, MLIR and TBB, and sets the flags that every target shares.

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(MLIR REQUIRED CONFIG HINTS ${LLVM_INSTALL_PREFIX})
find_package(TBB REQUIRED)
find_library(LZ4_LIBRARY lz4 REQUIRED)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

add_compile_options(-Wall -Wextra -Wno-unused-parameter -ffunction-sections
                    -fdata-sections)
add_link_options(-fuse-ld=lld LINKER:--gc-sections LINKER:--as-needed
                 LINKER:--build-id=fast)
# With RPATH rather than RUNPATH, the loader also searches the program's own path
# for what our libraries need. So a conda environment keeps its newer libstdc++.
add_link_options(LINKER:--disable-new-dtags)
set(PTXJIT_SANITIZER "" CACHE STRING "-fsanitize for the runtime and its tests")
if(PTXJIT_SANITIZER)
  add_link_options(-fsanitize=${PTXJIT_SANITIZER})
endif()
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS}
                    ${PROJECT_BINARY_DIR}/include)
include_directories(${PROJECT_SOURCE_DIR}/include)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Without these, ccache refuses every file that uses a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER env
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
      ${CCACHE})
  add_compile_options("SHELL:-Xclang -fno-pch-timestamp")
endif()
