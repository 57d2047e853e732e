# Installs the library and its headers, for find_package(simul) and for pkg-config.
include(CMakePackageConfigHelpers)
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/simul")

install(TARGETS simul EXPORT simul-targets)
install(DIRECTORY tensor/include/ engine/include/ games/include/ agents/include/ TYPE INCLUDE)
install(EXPORT simul-targets NAMESPACE simul:: DESTINATION "${package_folder}")

write_basic_package_version_file(simul-config-version.cmake COMPATIBILITY SameMajorVersion)
file(RELATIVE_PATH to_prefix "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
configure_file(tools/cmake/simul.pc.in simul.pc @ONLY)
install(FILES tools/cmake/simul-config.cmake "${PROJECT_BINARY_DIR}/simul-config-version.cmake" DESTINATION "${package_folder}")
install(FILES tools/cmake/add_game.cmake tools/cmake/generate.cmake DESTINATION "${package_folder}")
install(DIRECTORY tools/generate/ DESTINATION "${package_folder}/generate" PATTERN shipped.c EXCLUDE)
install(FILES "${PROJECT_BINARY_DIR}/simul.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
