add_library(differential-reference MODULE
  reference/Approximate.cpp
  reference/Arithmetic.cpp
  reference/Block.cpp
  reference/Launch.cpp
  reference/Mbarrier.cpp
  reference/Memory.cpp
  reference/Packed.cpp
  reference/Products.cpp
  reference/Program.cpp
  reference/Thread.cpp)
target_compile_options(differential-reference PRIVATE -frounding-math)
set_target_properties(differential-reference PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_test(NAME differential
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/run --coverage
          --build ${PROJECT_BINARY_DIR})
add_test(NAME differential-reference
  COMMAND Python3::Interpreter -B test_reference.py
          $<TARGET_FILE:differential-reference>
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
