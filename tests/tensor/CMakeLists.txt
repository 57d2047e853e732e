target_compile_definitions(test-tensor PRIVATE HAS_PREBUILT_KERNELS=$<BOOL:${SIMUL_PREBUILT_SETS}>)

if(no_pytest OR SIMUL_SANITIZE OR NOT TARGET simul-python)
  return()
endif()
simul_add_pytest(peer-numpy "${CMAKE_CURRENT_SOURCE_DIR}" "PYTHONPATH=${PROJECT_SOURCE_DIR}/tools/bench/tensors:${PROJECT_BINARY_DIR}/python")
set_tests_properties(peer-numpy PROPERTIES LABELS thorough)
