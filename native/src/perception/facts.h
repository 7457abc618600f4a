// Each actor's memory of other actors: a bounded row of facts (the sighting matrix).
//
// Facts about enemies fill a row from its start, and facts about friends from its end, so that a
// fight reads only the first part. A friend is any actor that is not hostile.
#pragma once

#include "core/simd.h"
#include "core/world.h"

// [python]
// Keeps the actor told where `about` is, and makes that actor its enemy, until the next call. An
// `about` of 0 ends this. False if either is not alive, or they are the same.
bool gar_keep_revealed(World *w, Handle actor, Handle about);
// Tells the actor once that `about` is at (x, y, z), with an Awareness above 0. False if the actor
// is a player or has no room for the fact, or if `about` is concealed or not alive. If this is
// news, the fact's source becomes `how` (a Learnt), from the actor with the id `by`, at `tick`.
bool gar_tell(World *w, Handle actor, Handle about, f64 x, f64 y, f64 z, u8 awareness, u8 how,
              u32 by, u32 tick);
// The row in the table of facts that holds what the actor knows of `about`, or -1.
i64 gar_fact_row(World *w, Handle actor, Handle about);
// The row for the living enemy that the actor sensed last and has not given up on, or -1.
i64 gar_latest_enemy_row(World *w, Handle actor);
// Makes the actor forget every other actor, with EVENT_LOST for each recognised enemy. False if the
// actor is not alive.
bool gar_wipe_facts(World *w, Handle actor);
// [/python]

enum { FULL_DETECTION = UINT16_MAX };
static const f64 DRIFT_UNITS = 4; // units of Fact.drift_x and drift_y in one metre a second

// The first of the actor's FACTS_PER_ACTOR facts.
static inline Fact *facts_of(const World *w, u32 slot) {
    return &w->facts[(size_t)slot * FACTS_PER_ACTOR];
}

// The fact at `index` among all that the actor has, enemies first.
static inline Fact *fact_at(const World *w, u32 slot, int index) {
    int enemies = w->minds[slot].enemies;
    return facts_of(w, slot) + (index < enemies ? index : FACTS_PER_ACTOR - 1 - (index - enemies));
}

#define FOR_FACTS(fact, w, slot)                                                                   \
    for (Fact *fact = facts_of(w, slot), *fact##_end = fact + FACTS_PER_ACTOR,                     \
              *fact##_gap = fact + (w)->minds[slot].enemies;                                       \
         (fact = fact == fact##_gap ? fact##_end - (w)->minds[slot].friends : fact) < fact##_end;  \
         fact++)

_Static_assert(FACTS_PER_ACTOR == 16, "a row's tags are compared at once");

// The fact about an actor, or NULL. `among` has a bit for each place in the row to search.
static inline Fact *fact_among(const World *w, u32 slot, Handle about, u32 among) {
    Fact *row = facts_of(w, slot);
    among &= bytes_equal_to(w->fact_tags + (size_t)slot * FACTS_PER_ACTOR, (u8)about);
    for (; among; among &= among - 1) {
        if (__builtin_expect(row[__builtin_ctz(among)].who == about, 1))
            return row + __builtin_ctz(among);
    }
    return NULL;
}

// The fact about an enemy, or NULL.
static inline Fact *fact_about_enemy(const World *w, u32 slot, Handle about) {
    return fact_among(w, slot, about, (1u << w->minds[slot].enemies) - 1);
}

// Where the other actor was last sensed, in world coordinates.
static inline Vec fact_position(const World *w, const Fact *fact) {
    return add(w->map.origin, vec(fact->x, fact->y));
}

// As fact_position, with its height on a level with floors.
static inline Spot fact_spot(const World *w, const Fact *fact) {
    return spot(fact_position(w, fact),
                has_floors(&w->map) ? w->fact_heights[fact - w->facts].z : 0);
}

static inline void fact_set_spot(World *w, Fact *fact, Spot at) {
    fact->x = (f32)(at.at.x - w->map.origin.x);
    fact->y = (f32)(at.at.y - w->map.origin.y);
    if (has_floors(&w->map)) w->fact_heights[fact - w->facts].z = (f32)at.z;
}

// What fact_refresh does on sight of a threat that the NPC is sure of, apart from the drift.
static inline void fact_keep_in_sight(World *w, u32 slot, Fact *fact, Spot at) {
    fact_set_spot(w, fact, at);
    fact->sensed_at = w->clock.tick;
    fact->fades_at = w->clock.tick + type_of(w, slot)->is.enemy_memory_ticks[AWARENESS_DEFINITE];
    fact->sense = SENSE_SIGHT;
    fact->detection = FULL_DETECTION;
    w->minds[slot].alert_triggers |= TRIGGER_ENEMY;
}

// The fact about an enemy or a friend, or NULL.
Fact *fact_about(const World *w, u32 slot, Handle about);
// Whether a new fact would fit, or would outrank the lowest of a full row. `away2` is the squared
// distance in metres. `lowest` caches that lowest priority during one look: start it at INFINITY.
bool fact_has_room(const World *w, u32 slot, Handle about, u8 awareness, f64 away2, f64 *lowest);
// Adds a blank fact, and evicts the lowest of a full row for it. NULL if every fact outranks it.
// Other facts of the row may move.
Fact *fact_add(World *w, u32 slot, Handle about, u8 awareness, f64 away2);
// Records that the other actor was sensed at `at` in this tick. A weaker `awareness` than the fact
// has moves the position, but does not restart the memory timer.
void fact_refresh(World *w, u32 slot, Fact *fact, enum Sense sense, u8 awareness, Spot at);
// As fact_refresh for a sense other than sight, but adds the fact if needed. The position of a
// visible actor is kept. NULL if `about` is concealed or there is no room.
Fact *facts_learn(World *w, u32 slot, Handle about, enum Sense sense, u8 awareness, Spot at);
// Makes the NPC sure that `about` is at `at`, as gar_tell does. It learns so now, from `by`.
void facts_tell(World *w, u32 slot, Handle about, Spot at, enum Learnt how, Handle by);
// Makes the NPC sure of an attacker that hit it from `from`, and adds `damage` to that threat.
void facts_on_damage(World *w, u32 slot, Handle attacker, Spot from, f64 damage);
// After a look: clears `visible` on the enemies that were not seen, and lets awareness and
// detection fade.
void facts_age_enemies(World *w, u32 slot);
// As facts_age_enemies, for friends. Also drops the facts about removed actors.
void facts_age_friends(World *w, u32 slot);
// Ends the awareness at once. The fact stays in the row.
void fact_expire(World *w, u32 slot, Fact *fact);
// Drops the facts about actors that have gone, or have changed between friend and enemy.
void facts_drop_stale(World *w, u32 slot);
// Drops the fact about one enemy, and any alert trigger that this enemy caused.
void facts_forget_enemy(World *w, u32 slot, Handle actor);
// Empties the row, and emits no events.
void facts_forget_all(World *w, u32 slot);
// Works the actor's World.fact_tags out again, after a restore.
void facts_restore(World *w, u32 slot);
// Prefetches the actor's facts about enemies, and its targeting row.
void facts_prefetch(const World *w, u32 slot);
// Prefetches the rest of the actor's row of facts.
void facts_prefetch_friends(const World *w, u32 slot);
