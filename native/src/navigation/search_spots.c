#include "navigation/search_spots.h"

#include "core/world.h"
#include "navigation/nav_grid.h"
#include "navigation/paths.h"

OptionalPoint gar_nearest_reachable(World *w, Handle actor, f64 x, f64 y, f64 z) {
    if (!is_alive(w, actor) || !is_sane_vec(vec(x, y))) return no_point();
    PathJob job = {.walker = actor_walker(w, slot_of(actor)), .from = spot_of(w, slot_of(actor))};
    if (!job.walker.nav || !path_choose_ends(w, &job, spot_for(w, slot_of(actor), x, y, z), true))
        return no_point();
    return some_point(&w->map, job.end);
}
