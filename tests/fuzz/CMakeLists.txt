# The target for libFuzzer, which only Clang has. Other builds compile it, so that it keeps up with the library.
add_library(fuzzed-readers OBJECT readers.c)
target_include_directories(fuzzed-readers SYSTEM PRIVATE "${JANSSON_FOLDER}")
target_link_libraries(fuzzed-readers PUBLIC simul simul_settings)
if(SIMUL_FUZZ)
  add_executable(fuzz-readers)
  target_link_libraries(fuzz-readers PRIVATE fuzzed-readers)
  target_link_options(fuzz-readers PRIVATE -fsanitize=fuzzer)
endif()
