#include "combat/rhythm.h"

#include "combat/fight_ring.h"
#include "core/actor_random.h"

// A rest varies by this share either way, so that a player cannot count it out.
static const f64 REST_VARIES = 0.4;
// Seconds.
static const f64 LEAST_WAIT = 1.2;

static u8 draw_wave(World *w, u32 centre) {
    u32 turns = 1, most = (u32)min(w->settings.turns, UINT8_MAX);
    for (u32 i = 1; i < most; i++) turns += random_chance(w, centre, w->settings.together);
    return (u8)turns;
}

u32 rhythm_turns(World *w, const SortedSlot *members, u32 count, u32 centre, f64 rest) {
    CombatStats *stats = &w->combat_stats[centre];
    u32 now = w->clock.tick, spent = 0;
    bool at_hand = false;
    f64 near = ring_radius(w, centre) + w->settings.ring_spacing;
    for (const SortedSlot *m = members; m < members + count; m++) {
        const Targeting *targeting = &w->targeting[m->slot];
        // A turn that a player has spoilt goes to the next NPC, and brings no rest.
        spent += targeting->role == ROLE_TURN && targeting->turn_spent &&
                 targeting->ready_at > w->fighters[m->slot].role_since;
        at_hand |= targeting->role == ROLE_TURN &&
                   spots_within(&w->map, spot_of(w, m->slot), spot_of(w, centre), near);
    }
    if (!(rest > 0)) {
        stats->wave_turns = 0, stats->wave_at = now;
        return w->settings.turns;
    }
    // The time that it takes to come up earns no rest.
    if (stats->wave_turns && !at_hand && !spent) stats->wave_at = now;
    if (spent && spent >= stats->wave_turns) {
        // The rest follows from the wave's length, so that its share is the same for any weapon.
        f64 wave = min(now > stats->wave_at ? now - stats->wave_at : 0, w->settings.turn_ticks);
        f64 varied = 1 + REST_VARIES * (2 * actor_random(w, centre) - 1);
        stats->wave_at = now + (u32)min(wave * rest * varied, 1e6);
        stats->wave_turns = 0;
    } else {
        stats->wave_turns -= (u8)spent;
    }
    if (!stats->wave_turns && now >= stats->wave_at) {
        stats->wave_at = now;
        stats->wave_turns = draw_wave(w, centre);
    }
    return stats->wave_turns;
}

bool rhythm_has_just_left(const World *w, u32 slot) {
    u32 since = w->fighters[slot].turn_ended_at;
    return w->targeting[slot].role == ROLE_WAITING && since && !is_using_cover(w, slot) &&
           w->clock.tick < since + ticks_in(w, LEAST_WAIT);
}

void rhythm_provoke(World *w, u32 slot) {
    CombatStats *stats = &w->combat_stats[slot_of(w->targeting[slot].target)];
    w->fighters[slot].role_since = 0;
    if (stats->wave_at > w->clock.tick) stats->wave_at -= (stats->wave_at - w->clock.tick) / 2;
}
