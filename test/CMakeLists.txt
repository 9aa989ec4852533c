find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

# add_test_needing(<tool> <name> <command>...)
# Adds a test that shows as skipped where the tool is missing.
function(add_test_needing tool name)
  add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/test/needs ${tool} ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

configure_file(lit/lit.site.cfg.py.in lit/lit.site.cfg.py @ONLY)
set(lit ${Python3_EXECUTABLE} ${LLVM_TOOLS_BINARY_DIR}/lit -sv
        ${CMAKE_CURRENT_BINARY_DIR}/lit)
set(lit_tools chromium gdb nvcc)
list(JOIN lit_tools , without)
add_test(NAME lit COMMAND ${lit} --param without=${without})
foreach(tool IN LISTS lit_tools)
  add_test_needing(${tool} lit-${tool} ${lit} --param needing=${tool})
endforeach()
add_custom_target(check-lit COMMAND ${lit} USES_TERMINAL)
add_dependencies(check-lit ptx-jit ptx-opt ptx-translate
  ${PTXJIT_CUDA_LIBRARIES})

add_subdirectory(differential)
add_subdirectory(fuzz)
add_subdirectory(ulps)

add_test_needing(nvcc programs ${CMAKE_CURRENT_SOURCE_DIR}/programs/run
                 $<TARGET_FILE:ptx-jit>)
set_tests_properties(programs PROPERTIES TIMEOUT 1200 ENVIRONMENT
  "PROGRAMS_CACHE=${CMAKE_CURRENT_BINARY_DIR}/programs;PROGRAMS_TIMEOUT=300;CUDA_CACHE_DISABLE=1")
add_test_needing(nvcc planted ${CMAKE_CURRENT_SOURCE_DIR}/planted/run
                 $<TARGET_FILE:ptx-jit>)
set_tests_properties(planted PROPERTIES ENVIRONMENT CUDA_CACHE_DISABLE=1)
add_test_needing(nvcc faults ${Python3_EXECUTABLE}
                 ${CMAKE_CURRENT_SOURCE_DIR}/faults/run $<TARGET_FILE:ptx-jit>
                 --builds ${CMAKE_CURRENT_BINARY_DIR}/faults)
add_test_needing(nvcc mpi ${PROJECT_SOURCE_DIR}/test/needs mpirun
                 ${CMAKE_CURRENT_SOURCE_DIR}/mpi/run $<TARGET_FILE:ptx-jit>
                 ${CMAKE_CURRENT_BINARY_DIR}/mpi)
set_tests_properties(mpi PROPERTIES TIMEOUT 300 ENVIRONMENT CUDA_CACHE_DISABLE=1)

if(TARGET ptxjit-wheel)
  add_test(NAME package
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/run ${PROJECT_BINARY_DIR})
  set_tests_properties(package PROPERTIES TIMEOUT 900)
else()
  add_test(NAME package COMMAND ${CMAKE_COMMAND} -E echo
           "Skipped: the build has no Python; see utils/setup.sh --test.")
  set_tests_properties(package PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
endif()

set(PTXJIT_ROTATION_SEED 0 CACHE STRING
    "Decides which recordings also run with other options, and with which")
# One case in so many is rotated: most where the optimiser has work, and fewest
# where wide gangs take long to compile.
set(every_default 8)
set(every_exact 2)
set(every_simt 1)
set(every_tensor 1)
set(every_triton 1)
set(every_programs 3)
set(every_texture 50)

file(GLOB suites CONFIGURE_DEPENDS conformance/suites/*.zip)
foreach(suite IN LISTS suites)
  cmake_path(GET suite STEM name)
  if(NOT DEFINED every_${name})
    set(every_${name} ${every_default})
  endif()
  set(check Python3::Interpreter -B run check ${suite}
            --libcuda $<TARGET_FILE:ptxjit-cuda>
            --known-failures known-failures.txt)
  add_test(NAME conformance-${name} COMMAND ${check})
  add_test(NAME conformance-${name}-rotated COMMAND ${check} --timeout 300
           --rotate ${PTXJIT_ROTATION_SEED} --every ${every_${name}})
  set_tests_properties(conformance-${name} conformance-${name}-rotated
    PROPERTIES ENVIRONMENT CUDA_CACHE_DISABLE=1
               WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/conformance)
endforeach()
foreach(name IN ITEMS copies hopper matrix-rounding tensor-rounding wgmma)
  set_property(TEST conformance-${name} conformance-${name}-rotated
               APPEND PROPERTY ENVIRONMENT PTXJIT_DEVICE=sm_90)
endforeach()
foreach(name IN ITEMS exact matrix-rounding tensor-rounding)
  set_property(TEST conformance-${name} conformance-${name}-rotated
               APPEND PROPERTY ENVIRONMENT PTXJIT_EXACT=1)
endforeach()
# These have tolerances, of which --exact needs none.
add_test(NAME conformance-without-tolerance
  COMMAND Python3::Interpreter -B run check --exact --libcuda
          $<TARGET_FILE:ptxjit-cuda> suites/isa-cvt.zip suites/isa-float.zip
          suites/math.zip suites/programs.zip)
set_tests_properties(conformance-without-tolerance
  PROPERTIES ENVIRONMENT CUDA_CACHE_DISABLE=1
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/conformance)
# Its kernels are correct, so the checks must find nothing.
add_test(NAME conformance-hopper-checked
         COMMAND Python3::Interpreter -B run check suites/hopper.zip
                 --libcuda $<TARGET_FILE:ptxjit-cuda>
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/conformance)
set_tests_properties(conformance-hopper-checked PROPERTIES
  ENVIRONMENT
    "CUDA_CACHE_DISABLE=1;PTXJIT_DEVICE=sm_90;PTXJIT_CHECK=memory,race,sync,init"
  FAIL_REGULAR_EXPRESSION "ptx-jit: error:")
# Most of its cases differ only in their textures, and can share a kernel.
set_tests_properties(conformance-texture PROPERTIES
  ENVIRONMENT PTXJIT_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/kernel-cache)
