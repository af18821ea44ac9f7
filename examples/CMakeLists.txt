# With SAMPLING_BUILD_TESTS, CTest runs each example too.

function(add_example name)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE sampling::sampling ${ARGN})
endfunction()

add_example(minimal)
add_test(NAME examples/minimal COMMAND minimal)
# Top-p leaves these two of the seven words.
set_tests_properties(examples/minimal PROPERTIES
  PASS_REGULAR_EXPRESSION "^The cat sat on the (mat|floor)\\.\n$")

find_package(OpenMP COMPONENTS C)
if(OpenMP_C_FOUND)
  add_example(batch_openmp OpenMP::OpenMP_C)
  add_test(NAME examples/batch_openmp COMMAND batch_openmp)
  set_tests_properties(examples/batch_openmp PROPERTIES ENVIRONMENT OMP_NUM_THREADS=3)
else()
  message(STATUS "Leaving out the OpenMP example: the compiler has no OpenMP")
endif()

find_path(LLAMA_INCLUDE_DIR llama.h)
find_library(LLAMA_LIBRARY llama)
set(SAMPLING_GGUF "" CACHE FILEPATH "The model from scripts/make_gguf.py, for the llama.cpp tests")
if(NOT LLAMA_INCLUDE_DIR OR NOT LLAMA_LIBRARY)
  if(SAMPLING_GGUF)
    message(FATAL_ERROR "SAMPLING_GGUF needs llama.cpp: set LLAMA_INCLUDE_DIR and LLAMA_LIBRARY")
  endif()
  message(STATUS "Leaving out what needs llama.cpp: set LLAMA_INCLUDE_DIR and LLAMA_LIBRARY")
  return()
endif()

add_library(llama_cpp INTERFACE)
target_include_directories(llama_cpp SYSTEM INTERFACE ${LLAMA_INCLUDE_DIR})
target_link_libraries(llama_cpp INTERFACE ${LLAMA_LIBRARY} $<$<NOT:$<BOOL:${WIN32}>>:m>)

add_example(llama_generate llama_cpp)
if(SAMPLING_GGUF)
  add_test(NAME examples/llama_generate COMMAND llama_generate ${SAMPLING_GGUF})
endif()
if(SAMPLING_BUILD_TESTS)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/llama ${PROJECT_BINARY_DIR}/tests/llama)
endif()
