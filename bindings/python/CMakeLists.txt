# The extension module. pip builds it through pyproject.toml.
cmake_minimum_required(VERSION 3.21)
project(sampling_python LANGUAGES C)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
add_subdirectory(../.. library EXCLUDE_FROM_ALL)

file(GLOB sources CONFIGURE_DEPENDS src/*.c)
python_add_library(_core MODULE WITH_SOABI ${sources})
target_link_libraries(_core PRIVATE sampling::static)
target_compile_options(_core PRIVATE -Wall -Wextra -Wshadow $<$<BOOL:${SAMPLING_WERROR}>:-Werror>)
set_target_properties(_core PROPERTIES
  C_STANDARD 11 C_VISIBILITY_PRESET hidden INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS _core DESTINATION libsampling)
