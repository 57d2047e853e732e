# Installs BUILD under SCRATCH, and uses that alone: with find_package, simul_add_game(), pkg-config and a rules file.
function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# The package is moved once installed, so nothing in it can rely on where it was put.
set(prefix "${SCRATCH}/the prefix")
set(outside "${SCRATCH}/the project")
file(REMOVE_RECURSE "${SCRATCH}")
run("${CMAKE_COMMAND}" --install "${BUILD}" --prefix "${SCRATCH}/first")
file(RENAME "${SCRATCH}/first" "${prefix}")

run("${CMAKE_COMMAND}" -S "${CMAKE_CURRENT_LIST_DIR}/outside" -B "${outside}" -G "${GENERATOR}"
  "-DCMAKE_C_COMPILER=${COMPILER}" "-DCMAKE_PREFIX_PATH=${prefix}" "-DEXAMPLE=${EXAMPLE}" "-DRULES=${RULES}" "-DSET=${SET}")
run("${CMAKE_COMMAND}" --build "${outside}")
run("${outside}/example")
run("${CMAKE_COMMAND}" -E env --unset=SIMUL_CC PATH= "${outside}/built-in" cpu:${SET})

# The tutorial's project has every instruction set, and a second set of options.
run("${CMAKE_COMMAND}" -S "${RULES}/program" -B "${SCRATCH}/tutorial" -G "${GENERATOR}"
  "-DCMAKE_C_COMPILER=${COMPILER}" "-DCMAKE_PREFIX_PATH=${prefix}")
run("${CMAKE_COMMAND}" --build "${SCRATCH}/tutorial")
run("${CMAKE_COMMAND}" -E env --unset=SIMUL_CC PATH= "${SCRATCH}/tutorial/bidding")
run("${CMAKE_COMMAND}" -E env --unset=SIMUL_CC PATH= "${SCRATCH}/tutorial/bidding" cards=5)

set(ENV{PKG_CONFIG_LIBDIR} "${prefix}/${LIBDIR}/pkgconfig")
set(ENV{LD_LIBRARY_PATH} "${prefix}/${LIBDIR}")
execute_process(COMMAND "${PKG_CONFIG}" --cflags --libs simul OUTPUT_VARIABLE flags COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(flags UNIX_COMMAND "${flags}")
run("${COMPILER}" "${EXAMPLE}" ${flags} -o "${SCRATCH}/example")
run("${SCRATCH}/example")

# A program opens a rules file with no help from its own link line, even once the headers are gone.
run("${COMPILER}" "${CMAKE_CURRENT_LIST_DIR}/../games/stream_games.c" ${flags} -s -o "${SCRATCH}/stream-games")
file(REMOVE_RECURSE "${prefix}/include")
execute_process(COMMAND "${SCRATCH}/stream-games" "${RULES}/goofspiel.c" 1 OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
