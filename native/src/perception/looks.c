#include "perception/looks.h"

// Metres. A searcher this near to one of its own looks only renews that one.
static const f64 LOOK_SPACING = 3;

void looks_note(World *w, u32 slot) {
    Look *oldest = look_of(w, slot, 0);
    Spot own = spot_of(w, slot);
    u32 until = w->clock.tick + type_of(w, slot)->is.searched_ticks;
    for (u32 i = 0; i < LOOKS_PER_ACTOR; i++) {
        Look *look = look_of(w, slot, i);
        if (look->until > w->clock.tick &&
            spots_within(&w->map, look_spot(w, look), own,
                         w->bodies[slot].travelling ? LOOK_SPACING : LOOK_SPACING / 3)) {
            look->until = until;
            return;
        }
        if (look->until < oldest->until) oldest = look;
    }
    Vec at = sub(own.at, w->map.origin);
    *oldest = (Look){(f32)at.x, (f32)at.y, (f32)own.z, until};
}
