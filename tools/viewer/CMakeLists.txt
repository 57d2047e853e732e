# The viewer, bin/simul-view. The Python package gets a copy of its own, which shares the package's library.
if(PkgConfig_FOUND)
  pkg_check_modules(VIEWER QUIET IMPORTED_TARGET sdl2>=2.0.22 SDL2_ttf>=2.0.18 SDL2_image>=2.6 fontconfig)
endif()
if(NOT VIEWER_FOUND OR NOT TARGET simul_commands OR CMAKE_CROSSCOMPILING)
  message(STATUS "SDL2 is missing (Debian: libsdl2-dev libsdl2-ttf-dev libsdl2-image-dev libfontconfig-dev), so the viewer is not built")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(simul_viewer OBJECT ${sources})
target_include_directories(simul_viewer SYSTEM PRIVATE "${JANSSON_FOLDER}")
target_link_libraries(simul_viewer PUBLIC simul_settings PkgConfig::VIEWER "${JANSSON_LIBRARY}")

add_executable(simul-view)
target_link_libraries(simul-view PRIVATE simul_viewer simul_commands)
install(TARGETS simul-view)

add_executable(simul-python-view)
target_link_libraries(simul-python-view PRIVATE simul_viewer simul-python)
set_target_properties(simul-python-view PROPERTIES
  OUTPUT_NAME simul-view RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/python/simul" INSTALL_RPATH "$ORIGIN")
add_dependencies(simul-package simul-python-view)
if(SKBUILD)
  install(TARGETS simul-python-view DESTINATION simul COMPONENT python)
endif()
