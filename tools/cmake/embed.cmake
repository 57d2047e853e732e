# Writes OUTPUT, a C file with the text of each prelude in FOLDER as tn_text_NAME. Quoted includes are left out, because
# the emitter puts those files in front by itself.
file(GLOB preludes "${FOLDER}/*.h")
set(source "/* Generated from tensor/emit/prelude. */\n")
foreach(prelude IN LISTS preludes)
  get_filename_component(name "${prelude}" NAME_WE)
  file(READ "${prelude}" text)
  string(REGEX REPLACE "#include \"[^\n]*\n" "" text "${text}")
  string(HEX "${text}" digits)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
  string(APPEND source "const char tn_text_${name}[] = {${bytes}0};\n")
endforeach()
file(WRITE "${OUTPUT}" "${source}")
