# Installs the libraries, the headers, libsampling.pc and the CMake package.

include(CMakePackageConfigHelpers)

install(TARGETS sampling sampling_static EXPORT sampling)
install(DIRECTORY include/sampling TYPE INCLUDE)

# Users of the static library link SLEEF themselves, and need its folder if that is unusual.
cmake_path(GET SLEEF_LIBRARY PARENT_PATH sleef_folder)
if(NOT sleef_folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES AND NOT CMAKE_CROSSCOMPILING)
  set(sleef_hint ${sleef_folder})
  set(pc_sleef_option "-L${sleef_folder} ")
endif()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/sampling)
install(EXPORT sampling NAMESPACE sampling:: FILE sampling-targets.cmake DESTINATION ${package_dir})
configure_file(cmake/sampling-config.cmake.in package/sampling-config.cmake @ONLY)
write_basic_package_version_file(package/sampling-config-version.cmake
  COMPATIBILITY SameMajorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_dir})

if(CMAKE_INSTALL_PREFIX STREQUAL "/usr")
  # Spelled out, so that pkg-config knows them for the system's folders and leaves them out.
  set(pc_prefix /usr)
else()
  # Relative to the file itself, so that it follows `cmake --install --prefix`.
  file(RELATIVE_PATH to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
  string(REGEX REPLACE "/$" "" pc_prefix "\${pcfiledir}/${to_prefix}")
endif()
foreach(kind LIBDIR INCLUDEDIR)
  # An absolute folder replaces the prefix.
  set(pc_${kind} "\${prefix}")
  cmake_path(APPEND pc_${kind} ${CMAKE_INSTALL_${kind}})
endforeach()
configure_file(pkgconfig/libsampling.pc.in libsampling.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/libsampling.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
