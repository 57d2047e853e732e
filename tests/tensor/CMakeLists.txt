target_compile_definitions(test-tensor PRIVATE HAS_PREBUILT_KERNELS=$<BOOL:${SIMUL_PREBUILT_SETS}>)
