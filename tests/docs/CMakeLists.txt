# Every block of C in the README and the docs is a whole program, which must build and succeed.
# A block whose fence names a file is an excerpt instead, and tests/tools compares it with that file.
file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/*.md" "${PROJECT_SOURCE_DIR}/docs/games/*.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})

function(add_example name code)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${name}.c")
  file(CONFIGURE OUTPUT "${source}" CONTENT "@code@\n" @ONLY)
  add_executable(${name} "${source}")
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" EXPORT_COMPILE_COMMANDS OFF)
  target_compile_options(${name} PRIVATE -Wall)
  target_link_libraries(${name} PRIVATE simul::simul)
  if(SIMUL_SANITIZE)
    target_link_libraries(${name} PRIVATE simul_settings)
  endif()
  simul_add_test(${name} ${name})
endfunction()

foreach(page IN LISTS pages)
  get_filename_component(topic "${page}" NAME_WE)
  string(TOLOWER "${topic}" topic)
  file(READ "${page}" rest)
  set(number 0)
  while(rest MATCHES "\n```c\n(.*)")
    set(rest "${CMAKE_MATCH_1}")
    string(FIND "${rest}" "\n```" length)
    string(SUBSTRING "${rest}" 0 ${length} code)
    math(EXPR number "${number} + 1")
    add_example(example-${topic}-${number} "${code}")
  endwhile()
endforeach()

# A sanitized library cannot be linked by an ordinary program.
if(NOT SIMUL_SANITIZE)
  list(GET SIMUL_ALL_SETS -1 plainest_set)
  simul_add_test(install ${CMAKE_COMMAND}
    "-DBUILD=${PROJECT_BINARY_DIR}" "-DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/installed"
    "-DEXAMPLE=${CMAKE_CURRENT_BINARY_DIR}/example-engine-1.c" "-DLIBDIR=${CMAKE_INSTALL_LIBDIR}"
    "-DCOMPILER=${CMAKE_C_COMPILER}" "-DGENERATOR=${CMAKE_GENERATOR}" "-DPKG_CONFIG=${PKG_CONFIG_EXECUTABLE}"
    "-DRULES=${PROJECT_SOURCE_DIR}/docs/examples" -DSET=${plainest_set}
    -P "${CMAKE_CURRENT_SOURCE_DIR}/install.cmake")
endif()
