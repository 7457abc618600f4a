#include "combat/morale.h"

#include "core/group_table.h"
#include "core/neighbours.h"
#include "core/parallel.h"
#include "core/world.h"
#include "perception/facts.h"
#include "perception/hearing.h"

static void update_fear(World *w, u32 slot) {
    const TypeTuning *is = &type_of(w, slot)->is;
    const CombatStats *stats = &w->combat_stats[slot];
    if (!is->retreats || stats->fearless || stats->morale >= is->steady_above) {
        set_condition(w, slot, IS_AFRAID | IS_SHAKEN, false);
        return;
    }
    const Identity *self = &w->identities[slot];
    bool losing = self->foes_near > self->friends_near || stats->attackers > 1;
    if (stats->morale < is->afraid_below) set_condition(w, slot, IS_AFRAID | IS_SHAKEN, true);
    else if (stats->morale < is->shaken_below &&
             (losing || w->minds[slot].health >= is->health * is->shaken_below)) {
        // The NPC is outnumbered, or it lost its morale to others' deaths and not to wounds.
        set_condition(w, slot, IS_SHAKEN, true);
    }
}

void morale_shift(World *w, u32 slot, f64 by, bool may_jolt) {
    CombatStats *stats = &w->combat_stats[slot];
    const TypeTuning *is = &type_of(w, slot)->is;
    if (is->player || is_group_member(w, slot) || (by < 0 && stats->fearless)) return;
    stats->morale = (f32)clamp(stats->morale + by, 0, 1);
    if (may_jolt && fabs(by) >= is->jump) {
        stats->emboldened = by > 0;
        set_condition(w, slot, IS_JOLTED, true);
    }
    update_fear(w, slot);
}

bool gar_shift_morale(World *w, Handle actor, f64 by) {
    if (!is_alive(w, actor) || !is_sane(by)) return false;
    morale_shift(w, slot_of(actor), by, true);
    return true;
}

void morale_on_death(World *w, u32 dead) {
    Vec at = w->bodies[dead].at;
    AirSearch cry = hearing_source(w, spot_of(w, dead), w->settings.death_radius);
    neighbours_gather(w, at, w->settings.death_radius);
    for (size_t i = 0; i < w->gathered.count; i++) {
        u32 slot = w->gathered.items[i];
        const TypeTuning *is = &type_of(w, slot)->is;
        u8 relation = relation_of(w, slot, dead);
        if (!(is->interpreters & INTERPRETER_MORALE) || relation == RELATION_NEUTRAL ||
            is_group_member(w, slot))
            continue;
        // A death is heard only if there was a fight.
        const Fact *fact = fact_about(w, slot, w->identities[dead].handle);
        if (!(fact && fact->visible) &&
            !(w->minds[slot].alert >= ALERT_MEDIUM && hearing_reaches(w, &cry, slot)))
            continue;
        morale_shift(w, slot, relation == RELATION_ALLIED ? -is->ally_morale : is->enemy_morale,
                     true);
    }
}

static void recover(void *world, u32 first, u32 end) {
    World *w = world;
    f64 seconds = w->settings.friend_ticks * w->dt;
    for (u32 i = first; i < end; i++) {
        u32 slot = w->lookers.items[i];
        if (!is_due(w, slot, w->settings.friend_ticks) || !w->identities[slot].alive) continue;
        const TypeTuning *is = &type_of(w, slot)->is;
        CombatStats *stats = &w->combat_stats[slot];
        if (stats->morale != (f32)is->morale) {
            stats->morale = (f32)clamp(is->morale, stats->morale - is->recovery * seconds,
                                       stats->morale + is->recovery * seconds);
        }
        if (is->retreats) update_fear(w, slot);
    }
}

void gar_update_morale(World *w) { parallel_for_lookers(w, recover); }
