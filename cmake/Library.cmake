# Defines sampling::sampling (shared) and sampling::static.

include(CheckLinkerFlag)
include(CheckSymbolExists)

sampling_find_dependency(SLEEF libsleef-dev sleef.h sleef)
sampling_find_dependency(XXHASH libxxhash-dev xxhash.h)

# The compiler knows the target better than CMAKE_SYSTEM_PROCESSOR does.
check_symbol_exists(__x86_64__ "" SAMPLING_TARGETS_X86_64)
check_symbol_exists(__i386__ "" SAMPLING_TARGETS_I386)
check_symbol_exists(__s390__ "" SAMPLING_TARGETS_S390)

# Equal bits on every CPU need each operation rounded to its own type. Left alone, compilers fuse
# operations, x87 code computes in long double, and GCC's ISO C on IBM Z computes floats in double.
set(exact_float_options -fno-fast-math -ffp-contract=off)
if(SAMPLING_TARGETS_I386)
  list(APPEND exact_float_options -msse2 -mfpmath=sse)
elseif(SAMPLING_TARGETS_S390 AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
  list(APPEND exact_float_options -fexcess-precision=fast)
endif()

if(WIN32)
  set(system_library bcrypt)
else()
  set(system_library m)
endif()

set(root ${PROJECT_SOURCE_DIR})
file(GLOB_RECURSE portable_sources CONFIGURE_DEPENDS ${root}/src/*.c)
file(GLOB kernel_sources CONFIGURE_DEPENDS ${root}/src/*/kernels_*.c)
list(REMOVE_ITEM portable_sources ${kernel_sources})

if(SAMPLING_TARGETS_X86_64)
  set_source_files_properties(${root}/src/x86/kernels_avx2.c PROPERTIES
    COMPILE_OPTIONS "-mavx2;-mfma;-mf16c")
  set_source_files_properties(${root}/src/x86/kernels_avx512.c PROPERTIES
    COMPILE_OPTIONS "-mavx512f;-mavx512bw;-mavx512dq;-mavx512vl;-mfma")
endif()

# GCC's scheduling before register allocation makes the NEON kernels spill.
set_source_files_properties(${root}/src/arm/kernels_neon.c PROPERTIES
  COMPILE_OPTIONS "$<$<C_COMPILER_ID:GNU>:-fno-schedule-insns>")

function(sampling_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PUBLIC ${root}/include ${root}/src)
  target_include_directories(${name} SYSTEM PUBLIC ${SLEEF_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
  # These follow the packager's flags, and so override them.
  target_compile_options(${name} PRIVATE ${exact_float_options} -fno-math-errno -fno-trapping-math
    -ftree-vectorize)
  target_compile_options(${name} PRIVATE -Wconversion -Wstrict-prototypes -Wmissing-prototypes -Wvla)
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
endfunction()

sampling_objects(sampling_kernels ${kernel_sources})

# See INTERNAL in src/internal.h.
function(sampling_library name type)
  sampling_objects(${name}_unit ${portable_sources})
  set_target_properties(${name}_unit PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_definitions(${name}_unit PRIVATE SAMPLING_ONE_UNIT _DEFAULT_SOURCE
    SAMPLING_BUILDING_${type})
  add_library(${name} ${type} $<TARGET_OBJECTS:${name}_unit> $<TARGET_OBJECTS:sampling_kernels>)
  target_include_directories(${name} PUBLIC
    $<BUILD_INTERFACE:${root}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${name} PRIVATE
    $<BUILD_INTERFACE:${SLEEF_LIBRARY}> $<INSTALL_INTERFACE:sampling::sleef> ${system_library})
  set_target_properties(${name} PROPERTIES OUTPUT_NAME sampling)
endfunction()

sampling_library(sampling SHARED)
set_target_properties(sampling PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
add_library(sampling::sampling ALIAS sampling)

set(version_script ${root}/cmake/libsampling.map)
check_linker_flag(C "LINKER:--version-script=${version_script}"
  SAMPLING_HAS_VERSION_SCRIPTS)
if(SAMPLING_HAS_VERSION_SCRIPTS)
  target_link_options(sampling PRIVATE "LINKER:--version-script=${version_script}")
  set_target_properties(sampling PROPERTIES LINK_DEPENDS ${version_script})
endif()

sampling_library(sampling_static STATIC)
set_target_properties(sampling_static PROPERTIES EXPORT_NAME static)
add_library(sampling::static ALIAS sampling_static)

# The same code file by file, for tests of internal functions and for clang-tidy.
sampling_objects(sampling_internals ${portable_sources})
set_target_properties(sampling_internals PROPERTIES EXCLUDE_FROM_ALL ON)
target_compile_definitions(sampling_internals PRIVATE _DEFAULT_SOURCE)
target_link_libraries(sampling_internals INTERFACE
  $<TARGET_OBJECTS:sampling_kernels> sampling_kernels ${SLEEF_LIBRARY} ${system_library})
