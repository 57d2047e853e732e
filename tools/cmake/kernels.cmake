# Generates the shipped games' kernels for each instruction set of this architecture. Defines the library simul_kernels.
include("${CMAKE_CURRENT_LIST_DIR}/generate.cmake")
simul_all_sets(SIMUL_ALL_SETS)
set(SIMUL_PREBUILT_SETS "${SIMUL_ALL_SETS}" CACHE STRING "Instruction sets to build kernels for; others compile on first use")

add_executable(simul-generate tools/generate/generate.c tools/generate/shipped.c)
target_link_libraries(simul-generate PRIVATE simul_core simul_settings)

set(SIMUL_KERNELS_FROM "" CACHE PATH "Another build of the same source, whose kernels are used instead of compiling them again")
if(SIMUL_KERNELS_FROM)
  file(GLOB_RECURSE objects "${SIMUL_KERNELS_FROM}/CMakeFiles/simul_kernels.dir/*.o")
  add_library(simul_kernels OBJECT IMPORTED)
  set_target_properties(simul_kernels PROPERTIES IMPORTED_OBJECTS "${objects}")
  return()
endif()
simul_add_kernels(simul_kernels simul-generate sim_prebuilt_tables "${PROJECT_BINARY_DIR}/generated" 4 "${SIMUL_PREBUILT_SETS}")
target_include_directories(simul_kernels PRIVATE tensor/include)
