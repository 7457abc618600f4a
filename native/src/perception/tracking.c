#include "perception/tracking.h"

#include "core/group_table.h"
#include "core/world.h"
#include "map/collision.h"
#include "perception/facts.h"

void track_target(World *w, u32 slot) {
    Targeting *targeting = &w->targeting[slot];
    Mind *mind = &w->minds[slot];
    const TypeTuning *is = &type_of(w, slot)->is;
    const Fact *fact =
        is_alive(w, targeting->target) ? fact_about_enemy(w, slot, targeting->target) : NULL;
    bool was_tracking = targeting->tracking, ordered = targeting->target == mind->told_of;
    bool sure = fact && (ordered || fact->standing == STANDING_THREAT), lost = fact && !sure;
    targeting->tracking = sure && (fact->visible || ordered);
    u32 patience = sure && fact->out_of_reach ? is->out_of_reach_ticks : is->chase_ticks;
    bool hopeless = sure && !ordered && !is_group_member(w, slot) && patience &&
                    w->clock.tick - targeting->chase_since >= patience;
    u64 *conditions = &w->signals[slot].conditions;
    mind->target_changed |= lost != !!(*conditions & IS_TARGET_LOST);
    *conditions = (*conditions & ~(u64)(IS_TARGET_LOST | IS_HOPELESS)) | lost * IS_TARGET_LOST |
                  hopeless * IS_HOPELESS;
    if (!fact) return;
    if (targeting->tracking && !was_tracking) wake(w, slot, WAKE_SIGHTED);
    // Time spent searching or waiting for a turn does not count as chasing. The exception is a
    // target out of reach: an NPC below a wall keeps losing and finding it, and must give up in the
    // end.
    bool waiting = targeting->role >= ROLE_WAITING && !w->bodies[slot].travelling;
    if ((lost || waiting) && !fact->out_of_reach) targeting->chase_since = w->clock.tick;
    Spot believed = fact_spot(w, fact);
    if (!targeting->tracking && (fact->drift_x || fact->drift_y)) {
        Collider collider = {.radius = is->radius, .barriers = CELL_BARRED};
        Vec guess = scale(vec(fact->drift_x, fact->drift_y), is->guess_ahead / DRIFT_UNITS);
        believed = collision_slide(&w->map, believed, guess, &collider);
    }
    targeting->last_known_position = believed.at;
    targeting->last_known_z = (f32)believed.z;
}
