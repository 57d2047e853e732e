# Compiling kernels at build time, for the shipped games and for simul_add_game().

function(simul_all_sets variable)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)")
    set(${variable} neon PARENT_SCOPE)
  else()
    set(${variable} avx512 avx2 sse2 PARENT_SCOPE)
  endif()
endfunction()

# Defines an object library with the kernels that `generator` writes into `folder`, in `shards` files for each of the
# instruction `sets` and each width of lane. Its array `tables` lists them, as sim_game_create() takes them.
function(simul_add_kernels library generator tables folder shards sets)
  set(sources "${folder}/${tables}.c")
  set(declarations "")
  set(entries "")
  foreach(set IN LISTS sets)
    foreach(number RANGE 1 ${shards})
      foreach(bits 32 64)
        math(EXPR shard "${number} - 1")
        set(table ${tables}_${set}_${bits}_${shard})
        set(source "${folder}/${table}.c")
        add_custom_command(
          OUTPUT "${source}"
          BYPRODUCTS "${source}.flags"
          COMMAND ${generator} cpu:${set} ${table} ${shard} ${shards} "${source}" ${bits}
          DEPENDS ${generator}
          VERBATIM)
        set_source_files_properties("${source}" PROPERTIES COMPILE_OPTIONS "@${source}.flags;-g0")
        list(APPEND sources "${source}")
        string(APPEND declarations "extern const tn_prebuilt ${table}[];\n")
        string(APPEND entries "${table}, ")
      endforeach()
    endforeach()
  endforeach()
  file(CONFIGURE OUTPUT "${folder}/${tables}.c" CONTENT
    "#include <simul/runtime.h>\n${declarations}const tn_prebuilt *const ${tables}[] = {${entries}NULL};\n")
  add_library(${library} OBJECT ${sources})
endfunction()
