cmake_minimum_required(VERSION 4.4)
project(simul VERSION 0.1.0 DESCRIPTION "A parallel game-simulation engine" LANGUAGES C)

option(SIMUL_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(SIMUL_TESTS "Build the tests, if Criterion is there" ${PROJECT_IS_TOP_LEVEL})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 16
   OR CMAKE_C_COMPILER_ID STREQUAL Clang AND CMAKE_C_COMPILER_VERSION VERSION_LESS 22)
  message(FATAL_ERROR "Simul needs GCC 16 or Clang 22, but ${CMAKE_C_COMPILER} is release ${CMAKE_C_COMPILER_VERSION}; name another in CC")
endif()
set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

include(GNUInstallDirs)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(PkgConfig QUIET)
find_path(XXHASH_FOLDER xxhash.h REQUIRED)
if(PkgConfig_FOUND)
  pkg_check_modules(JANSSON_HINT QUIET jansson)
endif()
find_path(JANSSON_FOLDER jansson.h HINTS ${JANSSON_HINT_INCLUDE_DIRS})
find_library(JANSSON_LIBRARY jansson HINTS ${JANSSON_HINT_LIBRARY_DIRS})
set(public_folders tensor/include engine/include games/include agents/include)
list(TRANSFORM public_folders PREPEND "${PROJECT_SOURCE_DIR}/")

# What every hand-written file is compiled with. Floats are never contracted, because constants must fold as they run.
add_library(simul_settings INTERFACE)
math(EXPR release "${PROJECT_VERSION_MAJOR} * 10000 + ${PROJECT_VERSION_MINOR} * 100 + ${PROJECT_VERSION_PATCH}")
target_compile_definitions(simul_settings INTERFACE _DEFAULT_SOURCE SIM_RELEASE=${release} SIM_VERSION="${PROJECT_VERSION}")
target_compile_options(simul_settings INTERFACE -Wall -Wextra -Wshadow -Wno-missing-field-initializers -Wno-unused-parameter -ffp-contract=off -fno-math-errno
                       -fno-semantic-interposition)
target_include_directories(simul_settings INTERFACE "${PROJECT_SOURCE_DIR}" ${public_folders})
target_link_libraries(simul_settings INTERFACE OpenMP::OpenMP_C m ${CMAKE_DL_LIBS})
if(SIMUL_SANITIZE)
  target_compile_options(simul_settings INTERFACE -fsanitize=address,undefined -fno-sanitize-recover=all -g -O1)
  target_link_options(simul_settings INTERFACE -fsanitize=address,undefined)
endif()

# The core is what a generator needs to write the shipped games' kernels. The library adds those, data sets and agents.
file(GLOB_RECURSE texts CONFIGURE_DEPENDS tensor/emit/prelude/*.h tensor/*_routines.h engine/*_routines.h agents/*_routines.h)
set(embedded "${PROJECT_BINARY_DIR}/generated/texts.c")
add_custom_command(
  OUTPUT "${embedded}"
  COMMAND ${CMAKE_COMMAND} "-DFILES=${texts}" "-DOUTPUT=${embedded}" -P "${PROJECT_SOURCE_DIR}/tools/cmake/embed.cmake"
  DEPENDS ${texts} tools/cmake/embed.cmake
  VERBATIM)
file(GLOB public_headers CONFIGURE_DEPENDS tensor/include/simul/*.h engine/include/simul/*.h games/include/simul/*.h agents/include/simul/*.h)
set(interface "${PROJECT_BINARY_DIR}/generated/interface.c")
add_custom_command(
  OUTPUT "${interface}"
  COMMAND ${CMAKE_COMMAND} "-DHEADERS=${public_headers}" "-DOUTPUT=${interface}" -P "${PROJECT_SOURCE_DIR}/tools/cmake/interface.cmake"
  DEPENDS ${public_headers} tools/cmake/interface.cmake
  VERBATIM)
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS tensor/*.c engine/*.c games/*.c)
file(GLOB_RECURSE data_sources CONFIGURE_DEPENDS engine/records/*.c engine/folder/*.c engine/loader/*.c games/formats/*.c agents/*.c)
list(REMOVE_ITEM core_sources "${PROJECT_SOURCE_DIR}/games/open.c" ${data_sources})
add_library(simul_core OBJECT ${core_sources} "${embedded}" "${interface}")
target_include_directories(simul_core SYSTEM PRIVATE "${XXHASH_FOLDER}")
target_link_libraries(simul_core PRIVATE simul_settings)

include(tools/cmake/kernels.cmake)

add_library(simul games/open.c $<TARGET_OBJECTS:simul_core> $<TARGET_OBJECTS:simul_kernels>)
add_library(simul::simul ALIAS simul)
target_include_directories(simul PUBLIC "$<BUILD_INTERFACE:${public_folders}>" $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(simul PUBLIC c_std_23)
target_link_libraries(simul PRIVATE $<BUILD_INTERFACE:simul_settings> OpenMP::OpenMP_C m ${CMAKE_DL_LIBS})
if(JANSSON_FOLDER AND JANSSON_LIBRARY)
  target_sources(simul PRIVATE ${data_sources})
  target_include_directories(simul SYSTEM PRIVATE "${JANSSON_FOLDER}")
  target_link_libraries(simul PRIVATE "${JANSSON_LIBRARY}")
else()
  message(STATUS "Jansson is missing (Debian: libjansson-dev), so data sets, agents and bin/simul are not built")
endif()
include(tools/cmake/add_game.cmake)
include(tools/cmake/install.cmake)

add_executable(simul-features tools/bench/features.c)
target_link_libraries(simul-features PRIVATE simul simul_settings)

add_subdirectory(tools/cli)
add_subdirectory(tools/python)
add_subdirectory(tools/viewer)
if(SIMUL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
