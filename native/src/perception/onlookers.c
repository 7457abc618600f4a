#include "perception/onlookers.h"

#include "core/neighbours.h"
#include "core/world.h"
#include "map/stature.h"
#include "perception/sight.h"
#include "perception/stimuli.h"

u32 gar_onlookers(World *w, f64 x, f64 y, f64 z, f64 height, f64 range, f64 shade, f64 all_round) {
    w->listed = 0;
    if (!is_sane_vec(vec(x, y)) || !is_sane(height) || !(range >= 0 && range <= MAX_SEARCH_RADIUS))
        return 0;
    Spot place = spot_given(w, x, y, z);
    neighbours_gather(w, place.at, range);
    for (size_t i = 0; i < w->gathered.count; i++) {
        u32 slot = w->gathered.items[i];
        if (!(type_of(w, slot)->is.interpreters & INTERPRETER_OUT_OF_PLACE) ||
            is_engaged_or_in_group(w, slot))
            continue;
        Eyes eyes = sight_eyes(w, slot);
        f64 away = distance(eyes.at, place.at);
        bool in_view = away <= eyes.range * sight_in_shade(&eyes, shade) &&
                       dot(sub(place.at, eyes.at), eyes.look) >= eyes.type->half_sight.x * away;
        if (eyes.range > 0 && (in_view || away <= all_round) &&
            line_clear(&w->map, eyes.at, eye_z(w, slot), place.at, place.z + height, STOPS_SIGHT))
            list_actor(w, slot, 0);
    }
    return w->listed;
}
