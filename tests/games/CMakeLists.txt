# The naive rules that the games are held to, and the comparisons with other engines.
target_sources(test-games PRIVATE naive.c naive_games.c naive_go.c)

add_executable(stream-games stream_games.c)
target_link_libraries(stream-games PRIVATE simul simul_settings)
execute_process(COMMAND ${SIMUL_PYTHON} -B -c "import pytest" RESULT_VARIABLE no_pytest OUTPUT_QUIET ERROR_QUIET)
if(no_pytest)
  message(STATUS "${SIMUL_PYTHON} has no pytest, so the games are not compared with other engines (set SIMUL_PYTHON)")
  return()
endif()
file(GLOB comparisons CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS comparisons)
  get_filename_component(name "${file}" NAME_WE)
  string(REPLACE test_ peer- name ${name})
  simul_add_test(${name} ${SIMUL_PYTHON} -B -m pytest -q -p no:cacheprovider "${file}")
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT "SIMUL_STREAM_GAMES=$<TARGET_FILE:stream-games>" JAX_PLATFORMS=cpu)
  # pytest exits with 5 when the whole file is skipped.
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 5 LABELS peer)
endforeach()
