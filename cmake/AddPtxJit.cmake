# Helpers for the project's own targets.

# LLVM and MLIR as static archives, of which lld takes only the members that are
# used. Their imported targets would bring in the shared libLLVM, which starts
# six times more slowly and clashes with any other LLVM in the process.
file(GLOB archives ${LLVM_LIBRARY_DIR}/libMLIR*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a)
add_library(ptxjit-arc4random STATIC lib/Support/Arc4Random.cpp)
add_library(ptxjit-llvm INTERFACE)
target_link_libraries(ptxjit-llvm INTERFACE ${archives} ptxjit-arc4random
                      ZLIB::ZLIB zstd::libzstd_shared ${CMAKE_DL_LIBS})

# ptxjit_tablegen(<file.td> <output> <generator> [<output> <generator>...])
function(ptxjit_tablegen source)
  set(outputs)
  file(GLOB_RECURSE definitions ${PROJECT_SOURCE_DIR}/include/*.td)
  while(ARGN)
    list(POP_FRONT ARGN output generator)
    separate_arguments(generator)
    cmake_path(GET output PARENT_PATH folder)
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
    add_custom_command(
      OUTPUT ${output}
      COMMAND mlir-tblgen ${generator} -I${LLVM_INCLUDE_DIR}
              -I${PROJECT_SOURCE_DIR}/include --write-if-changed
              ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${output}
      DEPENDS ${definitions})
    list(APPEND outputs ${output})
  endwhile()
  string(MAKE_C_IDENTIFIER ${source} name)
  add_custom_target(ptxjit-tablegen-${name} DEPENDS ${outputs})
  add_dependencies(ptxjit-generated ptxjit-tablegen-${name})
endfunction()
add_custom_target(ptxjit-generated)

# ptxjit_add_component(<name> [MLIR] <source>...)
# Adds a part of the engine. MLIR gives it the precompiled header.
function(ptxjit_add_component name)
  cmake_parse_arguments(ARG "MLIR" "" "" ${ARGN})
  add_library(${name} OBJECT ${ARG_UNPARSED_ARGUMENTS})
  if(ARG_MLIR)
    add_dependencies(${name} ptxjit-generated)
    target_precompile_headers(${name} REUSE_FROM ptxjit-pch)
  endif()
  target_sources(ptxjit-engine PRIVATE $<TARGET_OBJECTS:${name}>)
endfunction()

# Instruments the targets of this folder, and of those below it.
function(ptxjit_sanitize_folder)
  if(PTXJIT_SANITIZER)
    add_compile_options(-fsanitize=${PTXJIT_SANITIZER} -fno-sanitize=vptr,function
                        -fno-sanitize-recover=all -gline-tables-only)
    # Instrumented loops cannot be vectorised, whatever their pragmas ask.
    add_compile_options(-Wno-pass-failed)
  endif()
endfunction()

# ptxjit_export_only(<library> <version script>)
# Hides all other symbols, so that the library can share a process with another
# LLVM, and makes it quick to load and safe to dlclose.
function(ptxjit_export_only library script)
  cmake_path(ABSOLUTE_PATH script)
  target_link_options(${library} PRIVATE LINKER:--version-script=${script}
    LINKER:-Bsymbolic LINKER:-z,nodelete)
  set_property(TARGET ${library} APPEND PROPERTY LINK_DEPENDS ${script})
endfunction()

# ptxjit_add_stand_in(<target> <name> <major> <prefixes> <source>... [LINK <library>...])
# Adds lib<name>.so.<major>, which takes the place of NVIDIA's library of that
# name, and exports the functions that start with <prefixes>. Programs ask for each
# symbol with the library's file name as its version.
function(ptxjit_add_stand_in target name major prefix)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  add_library(${target} SHARED ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${target} PRIVATE ${ARG_LINK})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SUFFIX .so.${major})
  list(JOIN prefix "*; " patterns)
  file(CONFIGURE OUTPUT ${target}.map CONTENT
       "lib${name}.so.${major} { global: ${patterns}*; local: *; };\n")
  ptxjit_export_only(${target} ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  set_property(GLOBAL APPEND PROPERTY PTXJIT_STAND_INS ${target})
endfunction()
