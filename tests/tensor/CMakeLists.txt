target_compile_definitions(test-tensor PRIVATE HAS_PREBUILT_KERNELS=$<BOOL:${SIMUL_PREBUILT_SETS}>)

if(SIMUL_SANITIZE)
  return()
endif()
execute_process(COMMAND ${SIMUL_PYTHON} -B -c "import numpy, pytest" RESULT_VARIABLE no_numpy OUTPUT_QUIET ERROR_QUIET)
if(no_numpy)
  message(STATUS "${SIMUL_PYTHON} lacks NumPy or pytest, so tensors are not compared with NumPy (set SIMUL_PYTHON)")
  return()
endif()
simul_add_test(peer-numpy ${SIMUL_PYTHON} -B -m pytest -q -p no:cacheprovider "${CMAKE_CURRENT_SOURCE_DIR}")
set_property(TEST peer-numpy APPEND PROPERTY ENVIRONMENT "SIMUL_TENSOR_LIBRARY=$<TARGET_FILE:simul-tensor>"
  "PYTHONPATH=${PROJECT_SOURCE_DIR}/tools/bench/tensors")
set_tests_properties(peer-numpy PROPERTIES LABELS peer)
