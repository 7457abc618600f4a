#include "combat/resolve.h"

#include "combat/damage.h"
#include "combat/melee.h"
#include "combat/projectiles.h"
#include "combat/shooting.h"
#include "combat/weapons.h"
#include "core/world.h"
#include "movement/hit_reaction.h"

void gar_resolve_combat(World *w) {
    u32 now = w->clock.tick;
    // All blows land before any move ends, so that the order of slots gives no advantage.
    u32 *due = w->listed_slots, count = 0;
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        const Act *act = &w->acts[slot];
        due[count] = slot;
        count += (act->blow_at - 1 < now) | (act->ends_at - 1 < now);
    }
    for (u32 i = 0; i < count; i++) {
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
