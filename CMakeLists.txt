cmake_minimum_required(VERSION 3.21)

file(STRINGS include/sampling/sampling.h version_lines REGEX "#define SAMPLING_VERSION_")
string(REGEX MATCHALL "[0-9]+" version_numbers "${version_lines}")
list(JOIN version_numbers "." version)
project(sampling VERSION ${version} LANGUAGES C
  DESCRIPTION "Turns a language model's logits into the next token")

if(NOT CMAKE_C_COMPILER_ID MATCHES "^(GNU|Clang|AppleClang)$" OR MSVC)
  message(FATAL_ERROR "libsampling needs GCC or Clang, with GCC's options and extensions, and "
    "${CMAKE_C_COMPILER} is ${CMAKE_C_COMPILER_ID}. Set CC, and use a new build folder.")
endif()

option(SAMPLING_BUILD_TOOLS "Build the sampling command" ${PROJECT_IS_TOP_LEVEL})
option(SAMPLING_BUILD_TESTS "Build the tests (needs cmocka)" OFF)
option(SAMPLING_BUILD_FUZZERS "Build the fuzzers along with the tests (needs Clang)" OFF)
option(SAMPLING_BUILD_BENCH "Build the benchmarks (needs Google Benchmark)" OFF)
option(SAMPLING_BUILD_EXAMPLES "Build the examples" OFF)
option(SAMPLING_INSTALL "Install the library" ${PROJECT_IS_TOP_LEVEL})
option(SAMPLING_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow $<$<BOOL:${SAMPLING_WERROR}>:-Werror>)
include(GNUInstallDirs)

include(cmake/Dependency.cmake)
include(cmake/Library.cmake)
if(SAMPLING_INSTALL)
  include(cmake/Install.cmake)
endif()

if(SAMPLING_BUILD_TESTS)
  enable_testing()
endif()
foreach(part tools tests bench examples)
  string(TOUPPER ${part} upper)
  if(SAMPLING_BUILD_${upper})
    add_subdirectory(${part})
  endif()
endforeach()
