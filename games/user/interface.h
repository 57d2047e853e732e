/* What the library offers a rules file: its public headers, and what they declare. The build lists both
 * (tools/cmake/interface.cmake), so that a program can compile rules wherever it is, and against its own release. */
#ifndef GAMES_USER_INTERFACE_H
#define GAMES_USER_INTERFACE_H

#include "tensor/runtime/compile.h"

#include <stddef.h>

typedef struct sim_symbol {
  const char *name;
  void (*function)(void);
  const void *constant; /* if it is not a function */
  size_t bytes;
} sim_symbol;

/* Each ends with a NULL name. */
extern const tn_header sim_headers[];
extern const sim_symbol sim_symbols[];

/* links.c: assembly that defines every symbol, for the caller to free; and what makes them work once it is loaded. */
char *sim_write_links(void);
void sim_fill_links(void *module);

#endif
