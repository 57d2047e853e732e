# Writes OUTPUT, a C file with the text of each of FILES as tn_text_NAME. Quoted includes are left out, because whoever
# uses a text puts those files in front of it.
set(source "/* Generated from the kernels' preludes and the routines. */\n")
foreach(file IN LISTS FILES)
  get_filename_component(name "${file}" NAME_WE)
  file(READ "${file}" text)
  string(REGEX REPLACE "#include \"[^\n]*\n" "" text "${text}")
  string(HEX "${text}" digits)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
  string(APPEND source "const char tn_text_${name}[] = {${bytes}0};\n")
endforeach()
file(WRITE "${OUTPUT}" "${source}")
