# The agents are tested through the command line and Python. This holds Simul's declarations to ONNX Runtime's header.
find_path(ONNX_RUNTIME_HEADERS onnxruntime_c_api.h PATH_SUFFIXES onnxruntime onnxruntime/core/session)
add_executable(check-onnx-api check_onnx_api.c)
target_link_libraries(check-onnx-api PRIVATE simul_settings)
if(ONNX_RUNTIME_HEADERS)
  target_include_directories(check-onnx-api SYSTEM PRIVATE "${ONNX_RUNTIME_HEADERS}")
endif()
simul_add_test(onnx-api check-onnx-api)

add_executable(failing-allocations failing_allocations.c)
target_link_libraries(failing-allocations PRIVATE simul simul_settings)
target_link_options(failing-allocations PRIVATE "LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=posix_memalign")
simul_add_test(failing-allocations failing-allocations)
