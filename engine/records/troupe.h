/* The slots in which one thread performs scripts. */
#ifndef ENGINE_RECORDS_TROUPE_H
#define ENGINE_RECORDS_TROUPE_H

#include "engine/records/script.h"

enum { SIM_TROUPE_SIZE = 64 };

typedef struct sim_troupe sim_troupe;

sim_troupe *sim_troupe_create(const sim_game *game, const sim_machine *machine, tn_error *error);
void sim_troupe_free(sim_troupe *troupe);
/* The scripts come longest first, and are alike in their judging and in having a position. One that breaks the rules
 * under adjudication is marked to be tried leniently. */
tn_status sim_troupe_play(sim_troupe *troupe, const sim_scripts *all, sim_script *const *scripts, int64_t count,
                          tn_error *error);

#endif
