# Every test_*.c below this directory is one cmocka program, named after its path: the file
# stages/test_top_k.c gives the target test_stages_top_k and the CTest entry stages/top_k.

sampling_find_dependency(CMOCKA libcmocka-dev cmocka.h cmocka)
find_package(Threads REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c reference/*.c api/model.c stop/model.c
  ${PROJECT_SOURCE_DIR}/tools/npy.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/include
  PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_include_directories(test_support SYSTEM PUBLIC ${CMOCKA_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
target_compile_definitions(test_support PUBLIC _DEFAULT_SOURCE
  TEST_DATA_DIR="${CMAKE_CURRENT_SOURCE_DIR}/data")
# The reference rounds each edit to float32, as the library does.
target_compile_options(test_support PUBLIC ${exact_float_options})
target_link_libraries(test_support PUBLIC ${CMOCKA_LIBRARY} m Threads::Threads)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
# These stand in for the allocator, which takes GNU's --wrap and the static library.
set(allocator_tests "out_of_memory|allocations")
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  list(FILTER test_sources EXCLUDE REGEX ${allocator_tests})
endif()

foreach(source ${test_sources})
  string(REGEX REPLACE "test_([^/]*)\\.c$" "\\1" name ${source})
  string(MAKE_C_IDENTIFIER test_${name} target)
  add_executable(${target} ${source})
  if(source MATCHES "^internal/")
    target_link_libraries(${target} PRIVATE test_support sampling_internals)
  elseif(source MATCHES ${allocator_tests})
    target_link_libraries(${target} PRIVATE test_support sampling::static)
    target_link_options(${target} PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)
  else()
    target_link_libraries(${target} PRIVATE test_support sampling::sampling)
  endif()
  if(source MATCHES "allocations")
    target_link_options(${target} PRIVATE LINKER:--wrap=free)
  endif()
  add_test(NAME ${name} COMMAND ${target})
endforeach()

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/tools/CMakeLists.txt)
  add_subdirectory(tools)
endif()

if(SAMPLING_BUILD_FUZZERS)
  add_subdirectory(fuzz)
endif()
