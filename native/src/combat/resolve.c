#include "combat/resolve.h"

#include "combat/damage.h"
#include "combat/melee.h"
#include "combat/projectiles.h"
#include "combat/shooting.h"
#include "combat/weapons.h"
#include "core/parallel.h"
#include "core/world.h"
#include "movement/hit_reaction.h"

static void list_due(void *world, u32 first, u32 end) {
    World *w = world;
    for (u32 slot = first, now = w->clock.tick; slot < end; slot++) {
        const Act *act = &w->acts[slot];
        if ((act->blow_at - 1 < now) | (act->ends_at - 1 < now)) list_actor(w, slot, 0);
    }
}

static void prefetch_rows(const World *w, u32 slot) {
    prefetch(&w->acts[slot]), prefetch(&w->targeting[slot].role), prefetch(&w->bodies[slot]);
    prefetch(&w->fighters[slot].technique), prefetch(&w->orders[slot].footwork);
}

void gar_resolve_combat(World *w) {
    u32 now = w->clock.tick, *due = w->listed_slots, count = parallel_for_slots(w, list_due);
    // All blows land before any move ends, so that the order of slots gives no advantage.
    for (u32 i = 0; i < count; i++) {
        if (i + PREFETCH_AHEAD < count) prefetch_rows(w, due[i + PREFETCH_AHEAD]);
        u32 slot = due[i];
        if (w->acts[slot].blow_at - 1 >= now) continue;
        w->acts[slot].blow_at = 0;
        if (!w->identities[slot].alive) continue;
        if (w->fighters[slot].technique) melee_land(w, slot);
        else if (weapon_of(w, slot)->is.kind == WEAPON_RANGED) shooting_fire(w, slot);
    }
    for (u32 i = 0; i < count; i++) {
        u32 slot = due[i];
        u8 hit_reaction = w->targeting[slot].hit_reaction;
        if (w->acts[slot].ends_at - 1 >= now) continue;
        if (!w->identities[slot].alive) w->acts[slot].ends_at = 0;
        else if (hit_reaction && hit_reaction != HIT_REACTION_THROWING) hit_reaction_end(w, slot);
        else if (hit_reaction || w->fighters[slot].technique) melee_next_move(w, slot);
        else shooting_finish(w, slot);
        w->clock.circles_dirty |= w->targeting[slot].role == ROLE_TURN;
    }
    projectiles_fly(w);
    for (size_t i = 0; i < w->hits.count; i++) apply_hit(w, &w->hits.items[i]);
    w->hits.count = 0;
    drops_expire(w);
}
