#include "simulation/restore.h"

#include "core/group_table.h"
#include "core/world.h"
#include "perception/facts.h"
#include "simulation/map_edits.h"
#include "simulation/obstacle_edits.h"

// Neighbour queries are scaled by these vectors, so one that is far too long would leave the hash.
static bool is_direction(Vec way) { return length(way) < 2; }

// In a snapshot of version 3 or earlier, the ground did not slope between steps.
static void put_on_ground(World *w) {
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        if (w->identities[slot].handle && w->identities[slot].mode == MODE_GROUND)
            w->bodies[slot].z = (f32)spot_ground(&w->map, spot_of(w, slot));
    }
}

bool gar_restore_finish(World *w) {
    if (w->clock.keenest_ear < 0 || w->clock.most_visible < 0) return false;
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        const Identity *identity = &w->identities[slot];
        if (!identity->handle && !identity->alive) continue;
        if (!identity->handle || slot_of(identity->handle) != slot) return false;
        if (!type_of(w, slot)->cells) return false;
        if (w->group_members[slot].group && !group_by_number(w, w->group_members[slot].group))
            return false;
        const Mind *mind = &w->minds[slot];
        if (mind->enemies + mind->friends > FACTS_PER_ACTOR) return false;
        if (mind->bounds > w->zone_shapes.count ||
            w->histories[slot].alarm_zone > w->zone_shapes.count)
            return false;
        FOR_FACTS(fact, w, slot) {
            if (slot_of(fact->who) >= actor_slots(w)) return false;
        }
        facts_restore(w, slot);
        if (!map_contains(&w->map, map_cell(&w->map, w->bodies[slot].at))) return false;
        if (!is_direction(w->bodies[slot].look) || !is_direction(w->bodies[slot].heading))
            return false;
    }
    for (u32 row = 0; row < w->used[TABLE_GROUPS]; row++) {
        const Group *group = &w->groups[row];
        if (group->handle && (slot_of(group->handle) != row || group->number != row)) return false;
    }
    if (!obstacles_restore(w)) return false;
    w->players_listed = false;
    w->first_free = w->first_free_projectile = w->first_free_drop = 0;
    hash_invalidate(&w->spatial_hash);
    map_rebuild(w);
    put_on_ground(w);
    return true;
}
