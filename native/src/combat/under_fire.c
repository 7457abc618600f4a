#include "combat/under_fire.h"

#include "core/group_table.h"
#include "core/neighbours.h"
#include "map/line_of_sight.h"
#include "map/stature.h"
#include "map/zones.h"
#include "perception/facts.h"
#include "perception/shot_origin.h"
#include "perception/stimuli.h"

// Seconds after a first shot in which the NPC chooses a target, and so may answer it.
static const f64 REACTION_TIME = 0.3;
// Metres within which a shot that lands keeps a pinned NPC in its shelter.
static const f64 KEEPS_DOWN_WITHIN = 6;
// Metres from its last shot within which a shooter has not moved on.
static const f64 SAME_PERCH = 6;
// One stray shot is no reason to hide.
enum { SHOTS_TO_PIN = 2 };
// Each time that it is pinned again it hides for longer, up to this many times as long.
enum { MOST_SHELTERS = 4 };

static void note_shots(World *w, u32 slot, Handle shooter, Spot from, int shots, bool hit) {
    const TypeTuning *is = &type_of(w, slot)->is;
    // Battle groups and packs answer as one.
    if (is->player || is_group_member(w, slot) || w->targeting[slot].pack) return;
    UnderFire *fire = &w->under_fire[slot];
    u32 now = w->clock.tick;
    if (!is_under_fire(w, slot)) {
        fire->answered_at = now;
        fire->hits = fire->shots = 0;
        if (now > fire->pinned_until + MOST_SHELTERS * is->shelter_ticks) fire->times_pinned = 0;
        if (is->conducts[w->combat_stats[slot].range] & CONDUCT_ABSTAINS)
            wake(w, slot, WAKE_TACTICS);
    }
    w->combat_stats[slot].shot_at = true;
    fire->shooter = shooter;
    fire->from = from.at, fire->from_z = (f32)from.z;
    fire->until = now + is->under_fire_ticks;
    fire->shots = (u8)min_int(fire->shots + shots, UINT8_MAX);
    fire->hits = (u8)min_int(fire->hits + hit, UINT8_MAX);
    if (w->signals[slot].conditions & IS_PINNED)
        fire->pinned_until = now + is->shelter_ticks * fire->times_pinned;
    if (is_present(w, shooter)) {
        UnderFire *theirs = &w->under_fire[slot_of(shooter)];
        if (w->minds[slot].bounds || now >= theirs->harries_until)
            theirs->harries = w->minds[slot].bounds;
        theirs->harries_until = now + 2 * is->under_fire_ticks;
    }
    // It ducks only once it has got a shot off, or steady fire would keep it down for ever.
    Cover *cover = &w->covers[slot];
    if (is_using_cover(w, slot) && cover->phase == COVER_UP && cover->fired)
        cover->phase_until = now;
}

void under_fire_hit(World *w, u32 slot, Handle shooter, Spot from) {
    if (is_present(w, shooter) && relation_of(w, slot, slot_of(shooter)) == RELATION_HOSTILE)
        note_shots(w, slot, shooter, from, 1, true);
}

void under_fire_warn(World *w, u32 slot, Handle shooter, Spot from) {
    note_shots(w, slot, shooter, from, SHOTS_TO_PIN, false);
}

void under_fire_near_miss(World *w, u32 slot, Handle shooter, Spot from, Spot passed) {
    if (type_of(w, slot)->is.player || is_group_member(w, slot) || is_unconscious(w, slot) ||
        w->minds[slot].deaf || !(type_of(w, slot)->is.observers & OBSERVER_AUDIBLE))
        return;
    if (fabs(passed.z - chest_height(w, slot)) > STOREY ||
        !line_clear(&w->map, passed.at, passed.z, w->bodies[slot].at, eye_z(w, slot), STOPS_SHOTS))
        return;
    const Fact *fact = fact_about_enemy(w, slot, shooter);
    if (!(fact && fact->visible)) from = guess_origin(w, slot, from);
    if (!is_engaged(w, slot)) notice_attacker(w, slot, STIMULUS_SHOT, shooter, from);
    note_shots(w, slot, shooter, from, 1, false);
}

void under_fire_impact(World *w, Handle shooter, Spot at) {
    neighbours_gather(w, at.at, KEEPS_DOWN_WITHIN);
    for (size_t i = 0; i < w->gathered.count; i++) {
        u32 slot = w->gathered.items[i];
        const UnderFire *fire = &w->under_fire[slot];
        if (w->signals[slot].conditions & IS_PINNED && fire->shooter == shooter)
            note_shots(w, slot, shooter, spot(fire->from, fire->from_z), 1, false);
    }
}

// Whether the NPC has no way at all to strike back.
static bool is_helpless(const World *w, u32 slot) {
    if (w->signals[slot].conditions & IS_COWERING) return true;
    if (!is_engaged(w, slot)) return w->under_fire[slot].hits && !w->targeting[slot].target;
    const Fact *fact = fact_about_enemy(w, slot, w->targeting[slot].target);
    return fact && fact->out_of_reach && weapon_of(w, slot)->is.kind != WEAPON_RANGED;
}

static bool has_just_attacked(const World *w, u32 slot) {
    u32 ready_at = w->targeting[slot].ready_at;
    return ready_at && w->clock.tick < ready_at + ticks_in(w, REACTION_TIME);
}

// Whether it is running, or has a part in a fight.
static bool is_answering(const World *w, u32 slot) {
    const Body *body = &w->bodies[slot];
    const Targeting *targeting = &w->targeting[slot];
    bool blocked = w->orders[slot].stalled * 2u > w->settings.blocked_ticks;
    return (body->travelling && body->gait == GAIT_RUN && !blocked) ||
           w->clock.tick < w->fighters[slot].telegraph_until || targeting->hit_reaction ||
           is_using_cover(w, slot) || (targeting->role >= ROLE_WAITING && targeting->tracking) ||
           w->clock.tick < body->held_until;
}

static bool is_still_there(const World *w, const UnderFire *fire) {
    u32 shooter = slot_of(fire->shooter);
    return is_alive(w, fire->shooter) && !w->identities[shooter].concealment &&
           spots_within(&w->map, spot_of(w, shooter), spot(fire->from, fire->from_z), SAME_PERCH);
}

bool under_fire_review(World *w, u32 slot) {
    const TypeTuning *is = &type_of(w, slot)->is;
    UnderFire *fire = &w->under_fire[slot];
    u32 now = w->clock.tick;
    if (!is_alive(w, fire->shooter)) fire->until = fire->pinned_until = 0;
    if (w->signals[slot].conditions & IS_PINNED) {
        // It peeks before it comes out, and stays down if nothing has changed.
        if (now >= fire->pinned_until && fire->helpless && is_still_there(w, fire))
            fire->pinned_until = now + is->shelter_ticks;
        set_condition(w, slot, IS_PINNED, now < fire->pinned_until);
        return false;
    }
    if (now >= fire->until) fire->until = w->combat_stats[slot].shot_at = 0;
    if (!fire->until || !is->shelters || now < fire->cornered_until) return false;
    bool attacks = has_just_attacked(w, slot), helpless = !attacks && is_helpless(w, slot);
    if (attacks || (!helpless && is_answering(w, slot))) fire->answered_at = now;
    u32 patience = helpless ? ticks_in(w, REACTION_TIME) : is->endure_ticks;
    bool in_danger = (helpless && fire->hits) || fire->shots >= SHOTS_TO_PIN;
    if (!in_danger || now - fire->answered_at < patience) return false;
    fire->helpless = helpless && is_engaged(w, slot);
    fire->times_pinned = (u8)min_int(fire->times_pinned + 1, MOST_SHELTERS);
    fire->pinned_until = now + is->shelter_ticks * fire->times_pinned;
    set_condition(w, slot, IS_PINNED, true);
    return fire->hits;
}

void under_fire_warn_allies(World *w, u32 slot) {
    const UnderFire *fire = &w->under_fire[slot];
    Spot own = spot_of(w, slot);
    neighbours_gather(w, own.at, type_of(w, slot)->is.warn_radius);
    for (size_t i = 0; i < w->gathered.count; i++) {
        u32 near = w->gathered.items[i];
        if (near != slot && relation_of(w, near, slot) == RELATION_ALLIED &&
            !is_unconscious(w, near) &&
            line_clear(&w->map, own.at, eye_z(w, slot), w->bodies[near].at, eye_z(w, near),
                       STOPS_SIGHT))
            under_fire_warn(w, near, fire->shooter, spot(fire->from, fire->from_z));
    }
}

bool under_fire_lets_sally(const World *w, u32 slot, Handle enemy, Spot at) {
    const UnderFire *own = &w->under_fire[slot], *theirs = &w->under_fire[slot_of(enemy)];
    u16 bounds = w->minds[slot].bounds;
    if (own->shooter == enemy && w->clock.tick < own->cornered_until) return true;
    return theirs->harries == bounds && w->clock.tick < theirs->harries_until &&
           zone_distance(w, bounds - 1u, at.at) < type_of(w, slot)->is.sally;
}

bool gar_unpin(World *w, Handle actor, u32 ticks) {
    if (!is_alive(w, actor)) return false;
    u32 slot = slot_of(actor), now = w->clock.tick;
    UnderFire *fire = &w->under_fire[slot];
    set_condition(w, slot, IS_PINNED, false);
    fire->answered_at = fire->pinned_until = now;
    fire->cornered_until = now + ticks;
    fire->hits = fire->shots = 0;
    w->minds[slot].rerank = true;
    return true;
}
