# The binaries in the wheel, which are the install component `wheel`. It has the
# layout of an ordinary installation, inside the Python package.

# pip supplies a Python; `utils/setup.sh --test` makes one.
if(NOT SKBUILD)
  set(Python_EXECUTABLE ${PROJECT_BINARY_DIR}/venv/bin/python)
  if(NOT EXISTS ${Python_EXECUTABLE})
    message(STATUS "No Python package: there is no ${Python_EXECUTABLE}")
    return()
  endif()
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

# These binaries are only used once installed; see Install.cmake.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

add_library(ptxjit-python MODULE Interrupts.cpp Loans.cpp Native.cpp Random.cpp Views.cpp)
target_compile_definitions(ptxjit-python PRIVATE
  PTXJIT_VERSION="${PROJECT_VERSION}" Py_LIMITED_API=0x030B0000)
target_link_libraries(ptxjit-python PRIVATE ptxjit ptxjit-llvm Python::Module)
set_target_properties(ptxjit-python PROPERTIES
  PREFIX ""
  OUTPUT_NAME _native.abi3
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
  INSTALL_RPATH "$ORIGIN/lib")

# A wheel cannot hold the link from libcuda.so to libcuda.so.1, and a copy would
# be a second driver. This is an ELF filter: the linker sees its symbols, and the
# loader takes each from libcuda.so.1.
add_library(ptxjit-cuda-filter SHARED $<TARGET_OBJECTS:ptxjit-cuda>)
target_link_libraries(ptxjit-cuda-filter PRIVATE
  $<TARGET_PROPERTY:ptxjit-cuda,LINK_LIBRARIES>)
target_link_options(ptxjit-cuda-filter PRIVATE
  LINKER:--filter=libcuda.so.1 $<TARGET_PROPERTY:ptxjit-cuda,LINK_OPTIONS>)
set_target_properties(ptxjit-cuda-filter PROPERTIES
  OUTPUT_NAME cuda
  LINKER_LANGUAGE CXX
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
  INSTALL_RPATH "$ORIGIN;$ORIGIN/..")

add_custom_target(ptxjit-wheel)
add_dependencies(ptxjit-wheel
  ptx-jit ptxjit-cuda-filter ptxjit-python ${PTXJIT_CUDA_LIBRARIES})

set(in_wheel COMPONENT wheel EXCLUDE_FROM_ALL)
install(FILES ptxjit.pth DESTINATION . ${in_wheel})
install(TARGETS ptxjit-python DESTINATION ptxjit ${in_wheel})
install(TARGETS ptx-jit DESTINATION ptxjit/bin ${in_wheel})
install(TARGETS ptxjit DESTINATION ptxjit/lib ${in_wheel})
install(TARGETS ptxjit-cuda-filter ${PTXJIT_CUDA_LIBRARIES}
  LIBRARY DESTINATION ptxjit/lib/ptx-jit ${in_wheel} NAMELINK_SKIP)
install(TARGETS nvidia-smi DESTINATION ptxjit/lib/ptx-jit/bin ${in_wheel})
install(TARGETS ${PTXJIT_HOOKS} DESTINATION ptxjit/lib/ptx-jit/hook ${in_wheel})
install(FILES ${PTXJIT_CUDA_HEADERS} DESTINATION ptxjit/include/ptx-jit ${in_wheel})

# auditwheel adds the last three; see utils/build_backend.py.
foreach(package ${PTXJIT_CONTAINED_PACKAGES} liblz4-1 libtbb12 libzstd1)
  install(FILES /usr/share/doc/${package}/copyright OPTIONAL
    DESTINATION ptxjit/lib RENAME ${package}.copyright ${in_wheel})
endforeach()
