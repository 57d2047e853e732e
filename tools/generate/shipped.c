/* The generator of the library's own kernels takes the rows of the registry. */
#include "games/registry.h"
#include "tools/generate/generate.h"

sim_game *generator_open(int index, tn_error *error) {
  return sim_prebuilt_spec(index) ? sim_resolve(sim_prebuilt_spec(index), NULL, error) : NULL;
}
