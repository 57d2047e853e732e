# The naive rules that the games are held to, and the comparison with Pgx.
target_sources(test-games PRIVATE naive.c naive_games.c naive_go.c)

add_executable(stream-games stream_games.c)
target_link_libraries(stream-games PRIVATE simul simul_settings)
execute_process(COMMAND ${SIMUL_PYTHON} -B -c "import pytest" RESULT_VARIABLE no_pytest OUTPUT_QUIET ERROR_QUIET)
if(no_pytest)
  message(STATUS "${SIMUL_PYTHON} has no pytest, so the games are not compared with Pgx (set SIMUL_PYTHON)")
  return()
endif()
simul_add_test(pgx ${SIMUL_PYTHON} -B -m pytest -q -p no:cacheprovider "${CMAKE_CURRENT_SOURCE_DIR}/test_pgx.py")
set_property(TEST pgx APPEND PROPERTY ENVIRONMENT "SIMUL_STREAM_GAMES=$<TARGET_FILE:stream-games>" JAX_PLATFORMS=cpu)
# pytest exits with 5 when the whole file is skipped.
set_tests_properties(pgx PROPERTIES SKIP_RETURN_CODE 5)
