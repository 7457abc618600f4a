#include "perception/markers.h"

#include "core/group_table.h"
#include "core/parallel.h"
#include "core/world.h"
#include "perception/facts.h"

// The highest detection of any enemy that the NPC has not given up on, from 0 to 1.
static f32 detection_of(World *w, u32 slot) {
    if (w->targeting[slot].tracking) return 1; // which spares a fighter's facts from being read
    int highest = 0;
    const Fact *fact = facts_of(w, slot);
    for (const Fact *end = fact + w->minds[slot].enemies; fact < end; fact++)
        highest = max_int(highest, fact->detection * (fact->standing != STANDING_SHUNNED));
    return (f32)highest / FULL_DETECTION;
}

static void update_meters(void *world, u32 first, u32 end) {
    World *w = world;
    for (u32 i = first; i < end; i++) {
        u32 slot = w->lookers.items[i];
        if (w->identities[slot].alive) w->minds[slot].detection = detection_of(w, slot);
    }
}

void gar_update_markers(World *w) {
    parallel_for_lookers(w, update_meters);
    for (u32 slot = 0, slots = actor_slots(w); slot < slots; slot++) {
        if (!w->sense_requests[slot].icon_due) continue;
        w->sense_requests[slot].icon_due = false;
        bool shown = w->identities[slot].alive && !is_group_member(w, slot);
        w->minds[slot].icon = shown ? type_of(w, slot)->is.icons[w->minds[slot].alertness] : 0;
    }
}
