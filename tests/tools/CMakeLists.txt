# The parent directory makes a program of test_npy.c.
target_include_directories(test_tools_npy PRIVATE ${PROJECT_SOURCE_DIR}/tools)

if(NOT TARGET sampling_tool)
  return()
endif()

# These run the command whose words they are given, so that an emulator can come first.
foreach(name explain draw usage text)
  add_executable(test_tools_${name} ${name}.c run.c)
  target_link_libraries(test_tools_${name} PRIVATE test_support sampling::sampling)
  add_test(NAME tools/${name}
    COMMAND test_tools_${name} ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:sampling_tool>)
endforeach()
