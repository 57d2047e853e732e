# Writes OUTPUT, a C file with the tables of games/user/interface.h: the text of each of HEADERS, and the functions and
# constants that they declare at the start of a line. Only those of the core are listed, because the generator of
# the shipped kernels links this file.
foreach(header IN LISTS HEADERS)
  get_filename_component(name "${header}" NAME)
  file(READ "${header}" text)
  string(APPEND texts "  {\"${name}\", (const char *)(const unsigned char[]){\n#embed \"${header}\"\n  , 0}},\n")
  if(name MATCHES "^(games|data|formats|agents)\\.h$")
    continue()
  endif()
  string(APPEND includes "#include <simul/${name}>\n")

  # CMake's lists give these characters a meaning.
  string(REGEX REPLACE "\\[[^]\n]*\\]|[][]" "" text "${text}")
  string(REPLACE ";" "@" text "${text}")
  string(REGEX REPLACE "\n(static|typedef)[^\n]*" "" text "${text}")
  string(REGEX MATCHALL "\n[a-z][a-z0-9_ *]*[ *](tn|sim)_[a-z0-9_]+\\(" functions "${text}")
  foreach(function IN LISTS functions)
    string(REGEX REPLACE ".*[ *]([a-z0-9_]+)\\($" "\\1" function "${function}")
    string(APPEND symbols "  {\"${function}\", (void (*)(void))${function}},\n")
  endforeach()
  string(REGEX MATCHALL "\nextern const [^@]*" declarations "${text}")
  list(TRANSFORM declarations REPLACE "extern const [a-z0-9_]+" "")
  string(REGEX MATCHALL "(tn|sim)_[a-z0-9_]+" constants "${declarations}")
  list(REMOVE_ITEM constants sim_user_rules)
  foreach(constant IN LISTS constants)
    string(APPEND symbols "  {\"${constant}\", NULL, &${constant}, sizeof ${constant}},\n")
  endforeach()
endforeach()
file(WRITE "${OUTPUT}" "/* Generated from the public headers. */\n#include \"games/user/interface.h\"\n\n${includes}\n"
  "const tn_header sim_headers[] = {\n${texts}  {NULL},\n};\n\nconst sim_symbol sim_symbols[] = {\n${symbols}  {NULL},\n};\n")
