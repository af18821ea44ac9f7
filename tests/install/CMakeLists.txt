# A user's project. It takes libsampling from the sources in SAMPLING_SOURCE, or else finds it.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES C)

if(SAMPLING_SOURCE)
  add_subdirectory(${SAMPLING_SOURCE} sampling)
  if(TARGET sampling_tool OR CMAKE_BUILD_TYPE)
    message(FATAL_ERROR "As a subdirectory, libsampling added its tool or set the build type")
  endif()
else()
  find_package(sampling 2 QUIET)
  if(sampling_FOUND)
    message(FATAL_ERROR "Another major version was accepted")
  endif()
  find_package(sampling 1.0 REQUIRED)
  # Two parts of a project may each ask for it.
  find_package(sampling REQUIRED)
endif()

add_executable(shared linked.c)
target_link_libraries(shared PRIVATE sampling::sampling)
add_executable(static linked.c)
target_link_libraries(static PRIVATE sampling::static)

# Bindings put the static library inside a shared one.
add_library(plugin MODULE linked.c)
target_link_libraries(plugin PRIVATE sampling::static)
