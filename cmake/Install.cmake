# Installs the libraries, the headers, libsampling.pc and the CMake package.

include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/sampling)
install(TARGETS sampling sampling_static EXPORT sampling)
install(DIRECTORY include/sampling TYPE INCLUDE)
install(EXPORT sampling NAMESPACE sampling:: FILE sampling-config.cmake DESTINATION ${package_dir})
write_basic_package_version_file(sampling-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/sampling-config-version.cmake DESTINATION ${package_dir})

# Relative to the file itself, so that it follows `cmake --install --prefix`.
file(RELATIVE_PATH pc_includedir
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(pkgconfig/libsampling.pc.in libsampling.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/libsampling.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
