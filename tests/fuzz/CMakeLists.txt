# Each fuzz_*.c is a libFuzzer program. scripts/ci/fuzz adds the sanitizers and runs them.

# Only the code under test guides the search.
# Tracing comparisons helps only where input bytes are compared as they are, and it is slow.
foreach(target sampling_kernels sampling_static_unit)
  target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link
    -fno-sanitize-coverage=trace-cmp)
endforeach()
add_library(fuzzed_npy OBJECT ${PROJECT_SOURCE_DIR}/tools/npy.c)
target_include_directories(fuzzed_npy PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_compile_options(fuzzed_npy PRIVATE -fsanitize=fuzzer-no-link)

add_custom_target(fuzzers)
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz_*.c)
foreach(source ${fuzz_sources})
  cmake_path(GET source STEM target)
  add_executable(${target} ${source} fuzz.c)
  target_link_libraries(${target} PRIVATE fuzzed_npy test_support sampling::static)
  target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${target})
endforeach()
