# The command line, bin/simul. It sees the library as any other program does, through the public headers.
if(NOT JANSSON_FOLDER OR NOT JANSSON_LIBRARY)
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
