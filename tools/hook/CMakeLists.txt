# The library that `ptx-jit exec` has the loader put into every process. It links
# to nothing, not even to the C library.
add_library(ptxjit-hook-code OBJECT
  Compilers.cpp
  Copies.cpp
  ElfFile.cpp
  Redirect.cpp
  Restart.cpp
  StandIns.cpp
  System.cpp
  Wrappers.cpp)
target_compile_options(ptxjit-hook-code PUBLIC -fno-builtin -fno-exceptions
  -fno-stack-protector -fno-threadsafe-statics -U_FORTIFY_SOURCE)

add_library(ptxjit-hook-auditor OBJECT Hook.cpp)
target_link_libraries(ptxjit-hook-auditor PUBLIC ptxjit-hook-code)

function(ptxjit_add_hook name)
  set(target ptxjit-hook-${name})
  add_library(${target} MODULE ${ARGN})
  target_link_options(${target} PRIVATE -nostdlib -fno-sanitize=all LINKER:-z,defs)
  set_target_properties(${target} PROPERTIES
    PREFIX ""
    OUTPUT_NAME ${name}
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/ptx-jit/hook)
  set_property(GLOBAL APPEND PROPERTY PTXJIT_HOOKS ${target})
  add_dependencies(ptx-jit ${target})
endfunction()

# The loader picks a file by its name for the platform, which on some of Intel's
# CPUs is that of the CPU. A wheel cannot hold links.
foreach(platform x86_64 haswell xeon_phi)
  ptxjit_add_hook(${platform}
    $<TARGET_OBJECTS:ptxjit-hook-auditor> $<TARGET_OBJECTS:ptxjit-hook-code>)
endforeach()

ptxjit_add_hook(i686 Empty.cpp)
target_compile_options(ptxjit-hook-i686 PRIVATE -m32)
target_link_options(ptxjit-hook-i686 PRIVATE -m32)

# This one is opened as any library is, and so can use the process's C library.
ptxjit_add_hook(late Late.cpp)
target_link_libraries(ptxjit-hook-late PRIVATE ptxjit-hook-code c)
