add_executable(sampling_tool draw.c explain.c help.c input.c main.c npy.c options.c parse.c
  program.c sampler.c table.c text.c vocab.c)
target_compile_definitions(sampling_tool PRIVATE _XOPEN_SOURCE=700)
target_link_libraries(sampling_tool PRIVATE sampling::sampling m)
set_target_properties(sampling_tool PROPERTIES OUTPUT_NAME sampling)

if(SAMPLING_INSTALL)
  # Anywhere but /usr, the loader may not know where the library is.
  if(NOT CMAKE_INSTALL_PREFIX STREQUAL "/usr")
    file(RELATIVE_PATH to_library ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_property(TARGET sampling_tool APPEND PROPERTY INSTALL_RPATH
      "$<IF:$<BOOL:${APPLE}>,@loader_path,$ORIGIN>/${to_library}")
  endif()
  install(TARGETS sampling_tool)
  install(FILES sampling.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
