# The Python package's library. The package is also laid out in the build's folder python, to be used from there.
if(NOT TARGET simul_commands)
  if(SKBUILD)
    message(FATAL_ERROR "The Python package needs Jansson (Debian: libjansson-dev)")
  endif()
  return()
endif()

set(package "${PROJECT_BINARY_DIR}/python/simul")
add_library(simul-python SHARED bridge.c)
target_link_libraries(simul-python PRIVATE simul_commands simul -Wl,-Bsymbolic)
set_property(TARGET simul-python PROPERTY LINK_LIBRARY_OVERRIDE_simul WHOLE_ARCHIVE)
# It calls into Python, and so stays out of the library that the viewer shares.
add_library(simul-stepper MODULE stepper.c)
target_link_libraries(simul-stepper PRIVATE simul_settings simul-python)
set_target_properties(simul-python simul-stepper PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}" INSTALL_RPATH "$ORIGIN")
add_custom_target(simul-python-sources COMMAND ${CMAKE_COMMAND} -E copy_directory_if_different "${CMAKE_CURRENT_SOURCE_DIR}/simul" "${package}")
add_dependencies(simul-python simul-python-sources)
add_custom_target(simul-package DEPENDS simul-python simul-stepper)

if(SKBUILD)
  install(TARGETS simul-python simul-stepper DESTINATION simul COMPONENT python)
  # The wheel takes OpenMP and Jansson along, under the names that the loader asks for.
  install(CODE [[
    set(folder "${CMAKE_INSTALL_PREFIX}/simul")
    file(GET_RUNTIME_DEPENDENCIES LIBRARIES "${folder}/libsimul-python.so" RESOLVED_DEPENDENCIES_VAR needed
      PRE_INCLUDE_REGEXES "^libg?omp|^libjansson" PRE_EXCLUDE_REGEXES ".")
    foreach(library IN LISTS needed)
      get_filename_component(name "${library}" NAME)
      file(COPY_FILE "${library}" "${folder}/${name}" ONLY_IF_DIFFERENT)
    endforeach()
  ]] COMPONENT python)
endif()
