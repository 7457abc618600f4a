#include "perception/sight.h"

#include "core/world.h"
#include "map/line_of_sight.h"
#include "map/stature.h"
#include "perception/acuity.h"
#include "perception/facts.h"
#include "perception/range.h"
#include "perception/stimuli.h"

static const f64 EPSILON = 1e-6;

static f64 signed_square(f64 value) { return value * fabs(value); }

Eyes sight_eyes(const World *w, u32 slot) {
    const ActorType *type = type_of(w, slot);
    const TypeTuning *is = &type->is;
    const Mind *mind = &w->minds[slot];
    Acuity acuity = acuity_of(w, slot);
    bool blind = mind->blind || is_unconscious(w, slot);
    f64 reach = blind || !(is->observers & OBSERVER_SIGHT_RANGE) ? 0 : acuity.sight;
    return (Eyes){
        .type = type,
        .slot = slot,
        .observers = is->observers,
        .at = w->bodies[slot].at,
        .look = w->bodies[slot].look,
        .range = is->sight_range * reach,
        .peripheral_range = is->peripheral_range * reach * w->levels[mind->alertness].peripheral,
        .recognise_range =
            is->observers & OBSERVER_RECOGNISE_RANGE ? is->recognise_range * reach : 0,
        .close_range = is->observers & OBSERVER_CLOSE_TARGET && !blind ? is->close_range : 0,
        .delay = is->delay * acuity.delay * w->settings.alert_delays[mind->alert],
        .edge = signed_square(type->half_sight.x) - EPSILON,
        .peripheral_edge = signed_square(type->half_peripheral.x) - EPSILON,
        .lowest_priority = INFINITY,
        .open_low = INFINITY,
        .sneaking_works = w->levels[mind->alertness].sneaking_works,
    };
}

static inline void cover_point(Spot *low, Spot *high, Vec at) {
    low->at = vec(min(low->at.x, at.x), min(low->at.y, at.y));
    high->at = vec(max(high->at.x, at.x), max(high->at.y, at.y));
}

void sight_test_open_area(const World *w, Eyes *eyes, const u32 *others, u32 count) {
    const Map *map = &w->map;
    if (is_flat(map) || count < 2) return;
    Spot low = spot(eyes->at, eye_z(w, eyes->slot)), high = low;
    f64 lowest = low.z - STOREY, highest = low.z + STOREY;
    for (u32 i = 0; i < count; i++) {
        f64 z = seen_height(w, others[i]);
        if (z < lowest || z > highest) continue;
        cover_point(&low, &high, w->bodies[others[i]].at);
        low.z = min(low.z, z), high.z = max(high.z, z);
    }
    if (line_box_is_open(map, low, high)) eyes->open_low = low.z, eyes->open_high = high.z;
}

static bool is_hiding(const World *w, u32 other) {
    const Map *map = &w->map;
    return map->has_hiding && spot_flags(map, spot_of(w, other)) & CELL_HIDING;
}

static bool is_gathered(const World *w, const Eyes *eyes, u32 other) {
    return eyes->observers & OBSERVER_GATHERING &&
           w->identities[other].friends_near >= eyes->type->is.gathering_allies;
}

static bool is_sneaking(const World *w, const Eyes *eyes, u32 other) {
    return w->bodies[other].gait == GAIT_CREEP && eyes->sneaking_works &&
           !is_gathered(w, eyes, other);
}

static bool is_too_steep(const World *w, const Eyes *eyes, u32 other, f64 level2) {
    f64 rise = w->bodies[other].z - w->bodies[eyes->slot].z;
    Vec half = rise < 0 && !is_flat(&w->map) ? eyes->type->downward : eyes->type->half_vertical;
    return square(rise * half.x) > level2 * square(half.y) + EPSILON;
}

// Tests ranges and angles, but not walls. If the NPC is already `sure` of the other, sneaking does
// not help, and peripheral vision is enough.
__attribute__((always_inline)) static inline ViewQuality
view_quality(const World *w, const Eyes *eyes, u32 other, f64 away2, bool sure, bool any_side) {
    const Body *theirs = &w->bodies[other];
    f64 reach = type_of(w, other)->is.visibility, level2 = distance2(eyes->at, theirs->at),
        ahead = signed_square(dot(sub(theirs->at, eyes->at), eyes->look));
    if (w->clock.tick < w->clock.concealed_until) reach *= w->combat_stats[other].visibility;
    if (w->clock.lit) reach *= sight_in_shade(eyes, w->poses[other].shade);
    if (!sure & is_sneaking(w, eyes, other)) reach *= eyes->type->is.sneaking_range;
    bool central =
        (away2 <= square(eyes->range * reach)) & (any_side | (ahead >= eyes->edge * level2));
    bool peripheral = (away2 <= square(eyes->peripheral_range * reach)) &
                      (ahead >= eyes->peripheral_edge * level2);
    bool close = (away2 < square(eyes->close_range)) & (sure | (theirs->gait != GAIT_CREEP));
    if (w->identities[other].concealment || !(central | peripheral | close)) return VIEW_NONE;
    if (w->map.has_heights && !sure && is_too_steep(w, eyes, other, level2)) return VIEW_NONE;
    if (is_hiding(w, other) && !(eyes->observers & OBSERVER_HIDDEN_CHARACTER &&
                                 away2 <= square(eyes->type->is.hidden_range))) {
        return VIEW_NONE;
    }
    return sure | close | (central & (away2 <= square(eyes->recognise_range * reach)))
               ? VIEW_CLEAR
               : VIEW_GLIMPSE;
}

static bool ray_is_clear(const World *w, const Eyes *eyes, u32 other, f64 away2) {
    f64 z = seen_height(w, other);
    if (z >= eyes->open_low && z <= eyes->open_high) return true;
    bool smoke_hides =
        eyes->observers & OBSERVER_OBSCURED && away2 >= square(eyes->type->is.smoke_range);
    return line_clear(&w->map, eyes->at, eye_z(w, eyes->slot), w->bodies[other].at, z,
                      smoke_hides ? STOPS_SIGHT : STOPS_SHOTS);
}

__attribute__((always_inline)) static inline bool
has_line_of_sight(const World *w, const Eyes *eyes, u32 other, f64 away2) {
    return (is_flat(&w->map) && line_is_in_the_open(&w->map, eyes->at, w->bodies[other].at)) ||
           ray_is_clear(w, eyes, other, away2);
}

bool sight_is_clear(const World *w, const Eyes *eyes, u32 other) {
    f64 away2 = range2_between(&w->map, spot_of(w, eyes->slot), spot_of(w, other));
    return view_quality(w, eyes, other, away2, false, false) == VIEW_CLEAR &&
           has_line_of_sight(w, eyes, other, away2);
}

// Seconds that the enemy must be in view to be recognised.
static f64 recognition_delay(const World *w, const Eyes *eyes, const Fact *fact, u32 other,
                             f64 away2) {
    f64 farness = min(sqrt(away2) / max(eyes->range, 1e-6), 1);
    f64 delay =
        eyes->delay * (eyes->type->is.near_delay + (1 - eyes->type->is.near_delay) * farness);
    if (is_sneaking(w, eyes, other)) delay *= eyes->type->is.sneaking_delay;
    const Body *theirs = &w->bodies[other];
    if (theirs->gait == GAIT_RUN && (theirs->placed || theirs->travelling))
        delay *= eyes->type->is.running_delay;
    if (w->clock.lit) delay *= 1 + (eyes->type->is.dark_delay - 1) * w->poses[other].shade;
    if (is_hiding(w, other)) delay *= eyes->type->is.hiding_delay;
    if (is_gathered(w, eyes, other)) delay *= eyes->type->is.gathering_delay;
    if (eyes->observers & OBSERVER_SUSPECTS_TARGET && fact->awareness >= AWARENESS_STRONG)
        delay *= eyes->type->is.suspect_delay;
    return delay;
}

// Fills the detection meter, and returns whether the enemy is recognised.
static bool fill_detection(World *w, const Eyes *eyes, Fact *fact, u32 other, f64 away2,
                           ViewQuality view) {
    f64 delay = recognition_delay(w, eyes, fact, other, away2),
        level = (f64)fact->detection / FULL_DETECTION;
    u32 ticks = w->settings.look_ticks;
    if (fact->visible && w->clock.tick - fact->sensed_at < ticks)
        ticks = w->clock.tick - fact->sensed_at;
    f64 most = view == VIEW_CLEAR ? 1 : max(level, eyes->type->is.glimpse_detection);
    level = min(level + ticks * w->dt / max(delay, 1e-6), most);
    if (view == VIEW_CLEAR && level >= 1 - 1e-3) return true;
    fact->detection = (u16)(level * FULL_DETECTION);
    if (fact->standing == STANDING_SHUNNED) return false;
    if (view != VIEW_CLEAR || (1 - level) * delay > eyes->type->is.glimpse_grace) {
        notice_presence(w, eyes->slot, STIMULUS_GLIMPSE, fact, spot_of(w, other));
    } else if (!is_engaged(w, eyes->slot)) {
        w->minds[eyes->slot].alert_triggers |= TRIGGER_RECOGNISING;
        // Look again in the next tick. Otherwise, of two NPCs that meet, the one whose look comes
        // first would always win.
        if ((1 - level) * delay <= w->settings.look_ticks * w->dt) request_sense(w, eyes->slot);
    }
    return false;
}

static bool seen_already(const World *w, const Fact *fact) {
    return fact && fact->sensed_at == w->clock.tick &&
           (fact->sense == SENSE_SIGHT || fact->sense == SENSE_GLIMPSE);
}

static inline void note_drift(Fact *fact, const Body *seen) {
    fact->drift_x = (i8)clamp(seen->velocity.x * DRIFT_UNITS, -127, 127);
    fact->drift_y = (i8)clamp(seen->velocity.y * DRIFT_UNITS, -127, 127);
}

void sight_enemy(World *w, Eyes *eyes, u32 other, bool any_side) {
    u32 slot = eyes->slot;
    const Body *theirs = &w->bodies[other];
    Handle who = w->identities[other].handle;
    Fact *fact = fact_about_enemy(w, slot, who);
    if (seen_already(w, fact) || is_unconscious(w, other)) return;
    f64 away2 = range2_between(&w->map, spot_of(w, slot), spot_of(w, other));
    bool sure = fact && fact->awareness == AWARENESS_DEFINITE;
    ViewQuality view = view_quality(w, eyes, other, away2, sure, any_side);
    u8 awareness = view == VIEW_CLEAR ? AWARENESS_DEFINITE : AWARENESS_WEAK;
    if (!view || !(fact || fact_has_room(w, slot, who, awareness, away2, &eyes->lowest_priority)))
        return;
    if (!has_line_of_sight(w, eyes, other, away2)) return;
    if (!fact) {
        eyes->lowest_priority = INFINITY;
        if (!(fact = fact_add(w, slot, who, awareness, away2))) return;
    }
    if (sure || fill_detection(w, eyes, fact, other, away2, view)) {
        fact_refresh(w, slot, fact, SENSE_SIGHT, AWARENESS_DEFINITE, spot_of(w, other));
    } else {
        fact_refresh(w, slot, fact, SENSE_GLIMPSE, AWARENESS_WEAK, spot_of(w, other));
    }
    note_drift(fact, theirs);
}

// As sight_enemy, for most of what a fighter sees: a threat that it is already sure of. Returns
// false if the other actor is not that.
static inline bool keep_in_sight(World *w, const Eyes *eyes, u32 other) {
    u32 slot = eyes->slot;
    Fact *fact = fact_about_enemy(w, slot, w->identities[other].handle);
    if (!fact || !((fact->awareness == AWARENESS_DEFINITE) & (fact->standing == STANDING_THREAT) &
                   (fact->sensed_at != w->clock.tick)))
        return false;
    f64 away2 = range2_between(&w->map, spot_of(w, slot), spot_of(w, other));
    if (!is_unconscious(w, other) && view_quality(w, eyes, other, away2, true, false) &&
        has_line_of_sight(w, eyes, other, away2)) {
        fact_keep_in_sight(w, slot, fact, spot_of(w, other));
        note_drift(fact, &w->bodies[other]);
    }
    return true;
}

void sight_enemies(World *w, Eyes *eyes, const u32 *others, u32 count) {
    for (u32 i = 0; i < count; i++) {
        if (!keep_in_sight(w, eyes, others[i])) sight_enemy(w, eyes, others[i], false);
    }
}

ViewQuality sight_friend(World *w, const Eyes *eyes, u32 other, bool any_side) {
    u32 slot = eyes->slot;
    Handle who = w->identities[other].handle;
    f64 away2 = range2_between(&w->map, spot_of(w, slot), spot_of(w, other));
    ViewQuality view = view_quality(w, eyes, other, away2, false, any_side);
    Fact *fact = view ? fact_about(w, slot, who) : NULL;
    if (!view || seen_already(w, fact) || !has_line_of_sight(w, eyes, other, away2))
        return VIEW_NONE;
    bool clear = view == VIEW_CLEAR;
    u8 awareness = clear ? AWARENESS_DEFINITE : AWARENESS_WEAK;
    if (!fact) fact = fact_add(w, slot, who, awareness, away2);
    if (fact) {
        fact_refresh(w, slot, fact, clear ? SENSE_SIGHT : SENSE_GLIMPSE, awareness,
                     spot_of(w, other));
        fact->visible = true;
    }
    return view;
}
