enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
find_package(benchmark REQUIRED)
find_package(Threads REQUIRED)

add_library(bench_common STATIC cases.cpp inputs.cpp ours.cpp read.cpp rows.cpp sweep/chores.cpp
  sweep/line.cpp sweep/plan.cpp sweep/sweep.cpp ${PROJECT_SOURCE_DIR}/tools/npy.c)
target_include_directories(bench_common PUBLIC . PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(bench_common PUBLIC sampling::sampling)

add_executable(sampling_bench batch.cpp main.cpp report.cpp single.cpp)
target_link_libraries(sampling_bench PRIVATE bench_peer benchmark::benchmark Threads::Threads)

add_executable(sampling_sweep sweep/main.cpp)
target_link_libraries(sampling_sweep PRIVATE bench_peer)

# For the sweep's drivers in Python, Rust and Go.
add_library(sweep_driver SHARED sweep/driver.cpp)
target_link_libraries(sweep_driver PRIVATE bench_common)

function(add_read_kernels name)
  add_library(${name} OBJECT read_kernels.cpp)
  target_compile_definitions(${name} PRIVATE READ_KERNELS=${name})
  target_compile_options(${name} PRIVATE -O3 -falign-loops=64 ${ARGN})
  target_link_libraries(bench_common PRIVATE ${name})
endfunction()

add_read_kernels(baseline_reads)
if(SAMPLING_TARGETS_X86_64)
  add_read_kernels(avx2_reads -mavx2)
  add_read_kernels(avx512_reads -mavx512f)
endif()

# Not find_package(llama), which asks for the development files of every backend.
find_path(LLAMA_INCLUDE_DIR llama.h)
find_library(LLAMA_LIBRARY llama)
add_library(bench_peer STATIC)
target_link_libraries(bench_peer PUBLIC bench_common)
if(LLAMA_INCLUDE_DIR AND LLAMA_LIBRARY)
  message(STATUS "Benchmarks compare with ${LLAMA_LIBRARY}")
  cmake_path(GET LLAMA_LIBRARY PARENT_PATH llama_folder)
  find_library(GGML_BASE_LIBRARY ggml-base HINTS ${llama_folder} REQUIRED)
  target_sources(bench_peer PRIVATE llama_adapter.cpp peer_llama.cpp)
  target_include_directories(bench_peer SYSTEM PRIVATE ${LLAMA_INCLUDE_DIR})
  target_link_libraries(bench_peer PRIVATE ${LLAMA_LIBRARY} ${GGML_BASE_LIBRARY})
else()
  message(STATUS "Benchmarks have no peer: llama.cpp is not in CMAKE_PREFIX_PATH")
  target_sources(bench_peer PRIVATE peer_none.cpp)
endif()
