/* How a compiled rules file reaches the library. The loader cannot do it, because a program that links the library
 * statically, or a module that is opened privately, exports none of it. So the file is linked with a block of memory
 * that we fill once it is loaded: each constant is a copy there, and each function is a jump to an address there. */
#include "games/user/interface.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BLOCK "sim_links"
enum { ALIGNMENT = 16 };

/* A jump leaves every argument where it is. Each begins by allowing calls through a pointer, where those are checked.
 */
static void write_jump(FILE *file, size_t offset) {
#if defined(__x86_64__)
  fprintf(file, "endbr64\njmp *.Lblock+%zu(%%rip)\n", offset);
#else
  fprintf(file, "hint 34\nadrp x16, .Lblock+%zu\nldr x16, [x16, #:lo12:.Lblock+%zu]\nbr x16\n", offset, offset);
#endif
}

static size_t room_for(const sim_symbol *symbol) {
  return symbol->function ? ALIGNMENT : (symbol->bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

/* The symbols are weak, so a file may use the name of one whose header it does not include. */
char *sim_write_links(void) {
  char *text = NULL;
  size_t size, offset = 0;
  FILE *file = open_memstream(&text, &size);
  if (!file) return NULL;
  fprintf(file, ".bss\n.balign %d\n.globl " BLOCK "\n" BLOCK ":\n.Lblock:\n", ALIGNMENT);
  for (const sim_symbol *symbol = sim_symbols; symbol->name; offset += room_for(symbol++)) {
    fprintf(file, ".weak %s\n.hidden %s\n", symbol->name, symbol->name);
    if (symbol->function) fputs(".text\n.balign 4\n", file);
    fprintf(file, "%s:\n", symbol->name);
    if (symbol->function) write_jump(file, offset);
    fprintf(file, ".bss\n.zero %zu\n", room_for(symbol));
  }
  fputs(".section .note.GNU-stack,\"\",%progbits\n", file);
  bool whole = !ferror(file);
  if (!fclose(file) && whole) return text;
  free(text);
  return NULL;
}

/* A module that another game has open is already filled, and is left alone. */
void sim_fill_links(void *module) {
  char *block = dlsym(module, BLOCK);
  for (const sim_symbol *symbol = sim_symbols; block && symbol->name; block += room_for(symbol++)) {
    const void *value = symbol->function ? (const void *)&symbol->function : symbol->constant;
    size_t bytes = symbol->function ? sizeof symbol->function : symbol->bytes;
    if (memcmp(block, value, bytes) != 0) memcpy(block, value, bytes);
  }
}
