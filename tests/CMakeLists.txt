set(SIMUL_TEST_DATA "${PROJECT_SOURCE_DIR}/../shared/data" CACHE PATH "Public game records; their tests skip without it")
set(SIMUL_PYTHON python3 CACHE STRING "A Python with pytest, and with Pgx for the comparison with it")

set(SIMUL_TEST_CACHE "${PROJECT_BINARY_DIR}/cache" CACHE PATH "Where kernels that tests compile go, instead of the user's cache")

function(simul_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  # Tests run side by side, so a thread that spun while it waited would take another's core.
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "XDG_CACHE_HOME=${SIMUL_TEST_CACHE};OMP_WAIT_POLICY=passive")
endfunction()

execute_process(COMMAND ${SIMUL_PYTHON} -B -c "import numpy, pytest" RESULT_VARIABLE no_pytest OUTPUT_QUIET ERROR_QUIET)
if(no_pytest)
  message(STATUS "${SIMUL_PYTHON} lacks NumPy or pytest, so the tests that are in Python are left out (set SIMUL_PYTHON)")
endif()

# simul_add_pytest(NAME PATH [VARIABLE=VALUE...])
function(simul_add_pytest name path)
  simul_add_test(${name} ${SIMUL_PYTHON} -B -m pytest -q -p no:cacheprovider "${path}")
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT JAX_PLATFORMS=cpu ${ARGN})
endfunction()

if(PkgConfig_FOUND)
  pkg_check_modules(CRITERION QUIET IMPORTED_TARGET criterion)
endif()

# These need no framework, so that they build under an emulator and on a GPU machine.
add_subdirectory(devices)
add_subdirectory(python)
if(TARGET simul_commands)
  add_subdirectory(agents)
  add_subdirectory(fuzz)
endif()

if(NOT CRITERION_FOUND)
  message(STATUS "Criterion is missing (Debian: libcriterion-dev), so the tests are not built")
  return()
endif()

# The longest tests start first, by their COST, so that no core is idle at the end.
# One Criterion program for each folder of tests. A folder with a CMakeLists.txt of its own adds whatever else it needs.
foreach(suite tensor engine games tools docs)
  file(GLOB sources CONFIGURE_DEPENDS ${suite}/test_*.c)
  if(sources)
    file(GLOB support CONFIGURE_DEPENDS support/*.c)
    add_executable(test-${suite} ${sources} ${support})
    target_link_libraries(test-${suite} PRIVATE simul simul_settings PkgConfig::CRITERION)
    target_compile_definitions(test-${suite} PRIVATE TEST_DATA="${SIMUL_TEST_DATA}")
    simul_add_test(${suite} test-${suite})
  endif()
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${suite}/CMakeLists.txt")
    add_subdirectory(${suite})
  endif()
endforeach()
set_tests_properties(games PROPERTIES COST 70)
