#include "combat/witnesses.h"

#include "combat/under_fire.h"
#include "core/group_table.h"
#include "core/neighbours.h"
#include "perception/hearing.h"
#include "perception/shot_origin.h"
#include "perception/sight.h"
#include "perception/stimuli.h"

// Seconds between a blow and a fall, within which the blow was its cause.
static const f64 JUST_HURT = 0.2;

typedef struct {
    u32 slot;
    Handle killer; // 0 unless an actor has just struck it
    Spot from;
    bool shot;
} Fall;

static Fall fall_of(const World *w, u32 slot) {
    const History *history = &w->histories[slot];
    const UnderFire *fire = &w->under_fire[slot];
    if (!is_present(w, history->hurt_by) ||
        w->clock.tick > history->hurt_at + ticks_in(w, JUST_HURT))
        return (Fall){.slot = slot};
    bool shot = fire->until && fire->hits && fire->shooter == history->hurt_by;
    return (Fall){slot, history->hurt_by,
                  shot ? spot(fire->from, fire->from_z) : spot_of(w, slot_of(history->hurt_by)),
                  shot};
}

static void witness(World *w, u32 slot, const Fall *fall, AirSearch *thud) {
    const TypeTuning *is = &type_of(w, slot)->is;
    // One more death in a fight tells a wary NPC nothing.
    if (is_engaged(w, slot) && w->histories[slot].wary_until > w->clock.tick + is->wary_ticks / 2)
        return;
    bool killed = fall->killer && relation_of(w, slot, slot_of(fall->killer)) == RELATION_HOSTILE;
    bool seen = false;
    if (killed && is->interpreters & INTERPRETER_ALLY_DAMAGED) {
        Eyes eyes = sight_eyes(w, slot);
        seen = sight_is_clear(w, &eyes, fall->slot);
    }
    if (seen) w->histories[slot].wary_until = w->clock.tick + is->wary_ticks;
    if (is_engaged(w, slot) || !(seen || hearing_reaches_exactly(w, thud, slot))) return;
    if (killed) w->histories[slot].wary_until = w->clock.tick + is->wary_ticks;
    if (seen || (killed && fall->shot)) {
        Spot guessed = guess_origin(w, slot, fall->from);
        notice_attacker(w, slot, seen ? STIMULUS_KILLING : STIMULUS_SHOT, fall->killer, guessed);
        if (fall->shot) under_fire_warn(w, slot, fall->killer, guessed);
    } else if (notice(w, slot, STIMULUS_FALL, w->identities[fall->slot].handle,
                      spot_of(w, fall->slot))) {
        request_sense(w, slot);
    }
}

void witnesses_notice_fall(World *w, u32 slot) {
    if (type_of(w, slot)->is.fixed) return;
    Fall fall = fall_of(w, slot);
    AirSearch thud = hearing_source(w, spot_of(w, slot), w->settings.fall_range);
    // Losses in an open fight between NPCs are no surprise, and too many to look for witnesses of.
    bool unusual = fall.killer && !is_group_member(w, slot) &&
                   (!is_engaged(w, slot) || type_of(w, slot_of(fall.killer))->is.player);
    neighbours_gather(w, w->bodies[slot].at, max(thud.radius, unusual * w->settings.body_range));
    for (size_t i = 0; i < w->gathered.count; i++) {
        u32 near = w->gathered.items[i];
        if (near != slot && relation_of_sides(w, near, slot) == RELATION_ALLIED &&
            !type_of(w, near)->is.player && !is_group_member(w, near))
            witness(w, near, &fall, &thud);
    }
}

void gar_notice_fall(World *w, Handle actor) {
    if (is_alive(w, actor)) witnesses_notice_fall(w, slot_of(actor));
}
