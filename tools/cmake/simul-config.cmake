# Defines simul::simul and simul_add_game().
include(CMakeFindDependencyMacro)
find_dependency(OpenMP COMPONENTS C)
include("${CMAKE_CURRENT_LIST_DIR}/simul-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/add_game.cmake")
