#include "perception/markers.h"

#include "core/group_table.h"
#include "core/parallel.h"
#include "core/world.h"
#include "perception/facts.h"

// The player that the NPC is fighting, or else is nearest to recognising. 0 if there is none, or
// if it is at grips with another NPC.
static Handle player_detected(const World *w, u32 slot) {
    Handle target = w->targeting[slot].target, player = 0;
    if (w->targeting[slot].tracking)
        return is_present(w, target) && type_of(w, slot_of(target))->is.player ? target : 0;
    if (w->minds[slot].detection == 0) return 0;
    int highest = 0;
    const Fact *fact = facts_of(w, slot);
    for (const Fact *end = fact + w->minds[slot].enemies; fact < end; fact++) {
        if (!fact->player || fact->standing == STANDING_SHUNNED) continue;
        int own = fact->detection + (fact->detection && fact->who == target);
        if (own > highest) highest = own, player = fact->who;
    }
    return player;
}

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
        u32 slot = w->lookers.items[i], later = looker_ahead(w, i, end);
        prefetch(&w->minds[later]), prefetch(&w->targeting[later].tracking);
        if (w->clock.detects_players) prefetch(&w->labels[later].detecting);
        if (!w->identities[slot].alive) continue;
        w->minds[slot].detection = detection_of(w, slot);
        if (w->clock.detects_players) w->labels[slot].detecting = player_detected(w, slot);
    }
}

void gar_update_markers(World *w) {
    w->clock.detects_players |= w->spatial_hash.player_count > 0;
    parallel_for_lookers(w, update_meters);
    for (u32 slot = 0, slots = actor_slots(w); slot < slots; slot++) {
        if (!w->sense_requests[slot].icon_due) continue;
        w->sense_requests[slot].icon_due = false;
        bool shown =
            w->identities[slot].alive && !is_group_member(w, slot) && !is_unconscious(w, slot);
        w->minds[slot].icon = shown ? type_of(w, slot)->is.icons[w->minds[slot].alertness] : 0;
    }
}
