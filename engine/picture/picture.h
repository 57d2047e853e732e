/* The pictures of games that describe none. */
#ifndef ENGINE_PICTURE_PICTURE_H
#define ENGINE_PICTURE_PICTURE_H

#include "engine/game/game.h"

#include <simul/picture.h>

void sim_grid_picture(const sim_fields *position, sim_picture *picture);

#endif
