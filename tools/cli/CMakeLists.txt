# The command line, bin/simul. It sees the library as any other program does, through the public headers.
if(PkgConfig_FOUND)
  pkg_check_modules(JANSSON_HINT QUIET jansson)
endif()
find_path(JANSSON_FOLDER jansson.h HINTS ${JANSSON_HINT_INCLUDE_DIRS})
find_library(JANSSON_LIBRARY jansson HINTS ${JANSSON_HINT_LIBRARY_DIRS})
if(NOT JANSSON_FOLDER OR NOT JANSSON_LIBRARY)
  message(STATUS "Jansson is missing (Debian: libjansson-dev), so bin/simul is not built")
  return()
endif()

# The commands are apart from main(), because the Python package runs them too.
file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(simul_commands OBJECT ${sources})
target_include_directories(simul_commands SYSTEM PRIVATE "${JANSSON_FOLDER}")
target_link_libraries(simul_commands PUBLIC simul simul_settings "${JANSSON_LIBRARY}")

add_executable(simul-cli main.c)
set_target_properties(simul-cli PROPERTIES OUTPUT_NAME simul)
target_link_libraries(simul-cli PRIVATE simul_commands)
install(TARGETS simul-cli)
