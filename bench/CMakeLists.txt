enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
find_package(benchmark REQUIRED)
find_package(Threads REQUIRED)

add_executable(sampling_bench batch.cpp cases.cpp inputs.cpp main.cpp ours.cpp read.cpp report.cpp
  rows.cpp single.cpp ${PROJECT_SOURCE_DIR}/tools/npy.c)
target_include_directories(sampling_bench PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(sampling_bench PRIVATE sampling::sampling benchmark::benchmark Threads::Threads)

function(add_read_kernels name)
  add_library(${name} OBJECT read_kernels.cpp)
  target_compile_definitions(${name} PRIVATE READ_KERNELS=${name})
  target_compile_options(${name} PRIVATE -O3 -falign-loops=64 ${ARGN})
  target_link_libraries(sampling_bench PRIVATE ${name})
endfunction()

add_read_kernels(baseline_reads)
if(SAMPLING_TARGETS_X86_64)
  add_read_kernels(avx2_reads -mavx2)
  add_read_kernels(avx512_reads -mavx512f)
endif()

# Not find_package(llama), which asks for the development files of every backend.
find_path(LLAMA_INCLUDE_DIR llama.h)
find_library(LLAMA_LIBRARY llama)
if(LLAMA_INCLUDE_DIR AND LLAMA_LIBRARY)
  message(STATUS "Benchmarks compare with ${LLAMA_LIBRARY}")
  target_sources(sampling_bench PRIVATE peer_llama.cpp)
  set_source_files_properties(peer_llama.cpp PROPERTIES
    COMPILE_OPTIONS "-isystem;${LLAMA_INCLUDE_DIR}")
  target_link_libraries(sampling_bench PRIVATE ${LLAMA_LIBRARY})
else()
  message(STATUS "Benchmarks have no peer: llama.cpp is not in CMAKE_PREFIX_PATH")
  target_sources(sampling_bench PRIVATE peer_none.cpp)
endif()
