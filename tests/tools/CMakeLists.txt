# The command line's tests, which run the built program as a user would.
if(TARGET simul-cli AND NOT no_pytest)
  set(program "SIMUL_PROGRAM=$<TARGET_FILE:simul-cli>" "SIMUL_SANITIZED=$<BOOL:${SIMUL_SANITIZE}>")
  set(playing "test_agents.py or test_viewer.py")
  simul_add_pytest(cli "${CMAKE_CURRENT_SOURCE_DIR}" ${program} "PYTEST_ADDOPTS=-k 'not (${playing})'")
  simul_add_pytest(cli-playing "${CMAKE_CURRENT_SOURCE_DIR}" ${program} "PYTEST_ADDOPTS=-k '${playing}'")
  set_tests_properties(cli cli-playing PROPERTIES COST 80)
endif()
