target_sources(test-engine PRIVATE race.c)
target_compile_definitions(test-engine PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures" EXAMPLES="${PROJECT_SOURCE_DIR}/docs/examples")
find_package(Threads REQUIRED)
target_link_libraries(test-engine PRIVATE Threads::Threads)
