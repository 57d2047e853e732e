# The command line's tests, which run the built program as a user would.
if(NOT TARGET simul-cli)
  return()
endif()
execute_process(COMMAND ${SIMUL_PYTHON} -c "import pytest" RESULT_VARIABLE lacks_pytest OUTPUT_QUIET ERROR_QUIET)
if(lacks_pytest)
  message(STATUS "${SIMUL_PYTHON} lacks pytest (Debian: python3-pytest), so the command line is not tested")
  return()
endif()
simul_add_test(cli ${CMAKE_COMMAND} -E env "SIMUL_PROGRAM=$<TARGET_FILE:simul-cli>"
  ${SIMUL_PYTHON} -B -m pytest -q -p no:cacheprovider "${CMAKE_CURRENT_SOURCE_DIR}")
