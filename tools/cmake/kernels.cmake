# Generates the shipped games' kernels for each instruction set of this architecture. Defines the library simul_kernels.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)")
  set(SIMUL_ALL_SETS neon)
else()
  set(SIMUL_ALL_SETS avx512 avx2 sse2)
endif()
set(SIMUL_PREBUILT_SETS "${SIMUL_ALL_SETS}" CACHE STRING "Instruction sets to build kernels for; others compile on first use")

add_executable(simul-generate tools/generate/generate.c)
target_link_libraries(simul-generate PRIVATE simul_core simul_settings)

set(folder "${PROJECT_BINARY_DIR}/generated")
set(shards 4)
set(sources "${folder}/tables.c")
foreach(set IN LISTS SIMUL_PREBUILT_SETS)
  foreach(number RANGE 1 ${shards})
    math(EXPR shard "${number} - 1")
    set(table sim_kernels_${set}_${shard})
    set(source "${folder}/${table}.c")
    add_custom_command(
      OUTPUT "${source}"
      BYPRODUCTS "${source}.flags"
      COMMAND simul-generate cpu:${set} ${table} ${shard} ${shards} "${source}"
      DEPENDS simul-generate
      VERBATIM)
    set_source_files_properties("${source}" PROPERTIES COMPILE_OPTIONS "@${source}.flags;-g0")
    list(APPEND sources "${source}")
    string(APPEND declarations "extern const tn_prebuilt ${table}[];\n")
    string(APPEND tables "${table}, ")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT "${folder}/tables.c" CONTENT
  "#include <simul/runtime.h>\n${declarations}const tn_prebuilt *const sim_prebuilt_tables[] = {${tables}NULL};\n")

add_library(simul_kernels OBJECT ${sources})
target_include_directories(simul_kernels PRIVATE tensor/include)
