# The Python package, as the build lays it out, and as a wheel. A sanitized library cannot be loaded by a plain Python.
if(no_pytest OR SIMUL_SANITIZE OR NOT TARGET simul-python)
  return()
endif()
simul_add_pytest(python "${CMAKE_CURRENT_SOURCE_DIR}" "PYTHONPATH=${PROJECT_BINARY_DIR}/python" "SIMUL_BUILD=${PROJECT_BINARY_DIR}")
set_tests_properties(python PROPERTIES COST 90)
