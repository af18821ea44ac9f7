# sampling_find_dependency(NAME DEBIAN_PACKAGE HEADER [LIBRARY]) sets NAME_INCLUDE_DIR and
# NAME_LIBRARY, or stops and says what to install.
function(sampling_find_dependency name package header)
  find_path(${name}_INCLUDE_DIR ${header})
  set(needed ${name}_INCLUDE_DIR)
  if(ARGN)
    find_library(${name}_LIBRARY ${ARGN})
    list(APPEND needed ${name}_LIBRARY)
  endif()
  foreach(variable ${needed})
    if(NOT ${variable})
      message(FATAL_ERROR "libsampling needs ${name}, which was not found. Install it (on Debian: "
        "apt install ${package}), add its prefix to CMAKE_PREFIX_PATH, or set ${variable}.")
    endif()
  endforeach()
endfunction()
