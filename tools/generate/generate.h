/* The games that a generator writes kernels for. It is generate.c, linked with one file that defines this. */
#ifndef TOOLS_GENERATE_GENERATE_H
#define TOOLS_GENERATE_GENERATE_H

#include <simul/engine.h>

/* Opens each game in turn. After the last it gives NULL, and leaves `error` as it is. */
sim_game *generator_open(int index, tn_error *error);

#endif
