# The command line's tests, which run the built program as a user would.
if(TARGET simul-cli AND NOT no_pytest)
  simul_add_pytest(cli "${CMAKE_CURRENT_SOURCE_DIR}" "SIMUL_PROGRAM=$<TARGET_FILE:simul-cli>" "SIMUL_SANITIZED=$<BOOL:${SIMUL_SANITIZE}>")
  set_tests_properties(cli PROPERTIES COST 80)
endif()
