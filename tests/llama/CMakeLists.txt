# Tests against the real libllama. examples/CMakeLists.txt finds it and adds this directory.

add_executable(llama_adapter adapter.c)
target_link_libraries(llama_adapter PRIVATE test_support sampling::sampling llama_cpp)
add_test(NAME llama/adapter COMMAND llama_adapter)

# The header must compile without a warning in both languages.
enable_language(CXX)
foreach(suffix c cpp)
  file(CONFIGURE OUTPUT header.${suffix} CONTENT "#include <sampling/llama.h>\n")
  add_library(llama_header_${suffix} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/header.${suffix})
  target_link_libraries(llama_header_${suffix} PRIVATE sampling::sampling llama_cpp)
  target_compile_options(llama_header_${suffix} PRIVATE -Wconversion -Werror)
  set_target_properties(llama_header_${suffix} PROPERTIES
    C_STANDARD 99 CXX_STANDARD 17 CXX_EXTENSIONS OFF)
endforeach()

if(NOT SAMPLING_GGUF)
  message(STATUS "Leaving out the llama.cpp tests that need a model: set SAMPLING_GGUF")
  return()
endif()

add_library(llama_test_model STATIC model.c)
target_compile_definitions(llama_test_model PRIVATE SAMPLING_GGUF="${SAMPLING_GGUF}")
target_link_libraries(llama_test_model PUBLIC test_support sampling::sampling llama_cpp)

add_executable(llama_compare compare.c excuses.c judge.c setup.c)
target_include_directories(llama_compare PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(llama_compare PRIVATE llama_test_model)
add_test(NAME llama/compare COMMAND llama_compare)
add_test(NAME llama/compare_can_fail COMMAND llama_compare --sabotage)

add_executable(llama_real_model generate.c)
target_link_libraries(llama_real_model PRIVATE llama_test_model)
add_test(NAME llama/generate COMMAND llama_real_model)
