// The sighting matrix: a bounded row of facts for each perceiver.
//
// Facts about enemies fill a row from its start, and those about friends from its end, so that a
// fight reads only the first. A friend is anyone who is not hostile.
#pragma once

#include "core/world.h"

// [python]
// Keeps an actor told where another is, until told of someone else or of nobody.
bool gar_keep_revealed(World *w, Handle actor, Handle about);
// Tells it once that another is at a place. False if it cannot know of that one.
bool gar_tell(World *w, Handle actor, Handle about, f64 x, f64 y, u8 awareness);
// The row in the table of facts that holds what one knows of another, or -1.
i64 gar_fact_row(World *w, Handle actor, Handle about);
// The same for the living enemy that it sensed last and has not given up on.
i64 gar_latest_enemy_row(World *w, Handle actor);
bool gar_wipe_facts(World *w, Handle actor);
// [/python]

enum { FULL_DETECTION = UINT16_MAX };
static const f64 DRIFT_UNITS = 4; // to a metre a second

static inline Fact *facts_of(const World *w, u32 slot) {
    return &w->facts[(size_t)slot * FACTS_PER_ACTOR];
}

// The nth of all that it has, enemies first.
static inline Fact *fact_at(const World *w, u32 slot, int index) {
    int enemies = w->minds[slot].enemies;
    return facts_of(w, slot) + (index < enemies ? index : FACTS_PER_ACTOR - 1 - (index - enemies));
}

#define FOR_FACTS(fact, w, slot)                                                                   \
    for (Fact *fact = facts_of(w, slot), *fact##_end = fact + FACTS_PER_ACTOR,                     \
              *fact##_gap = fact + (w)->minds[slot].enemies;                                       \
         (fact = fact == fact##_gap ? fact##_end - (w)->minds[slot].friends : fact) < fact##_end;  \
         fact++)

static inline Fact *fact_about_enemy(const World *w, u32 slot, Handle about) {
    // Looking at every one is quicker than guessing wrong where the search will stop.
    Fact *row = facts_of(w, slot);
    int found = 0;
    for (int i = 0, count = w->minds[slot].enemies; i < count; i++)
        found |= (row[i].who == about) << i;
    return found ? row + __builtin_ctz((u32)found) : NULL;
}

static inline Vec fact_position(const World *w, const Fact *fact) {
    return add(w->map.origin, vec(fact->x, fact->y));
}

// NULL if it knows nothing of the other.
Fact *fact_about(const World *w, u32 slot, Handle about);
// Whether a new fact would matter more than the least of a full row. `bar` saves working
// that out again in one look: it starts as INFINITY.
bool fact_has_room(const World *w, u32 slot, Handle about, u8 awareness, f64 away2, f64 *bar);
// A blank fact, or NULL if there is no room. Others of the row may move.
Fact *fact_add(World *w, u32 slot, Handle about, u8 awareness, f64 away2);
// A weaker sign than what it has moves the place, and leaves the awareness to run out.
void fact_refresh(World *w, u32 slot, Fact *fact, enum Sense sense, u8 awareness, Vec at);
// The same for a sense other than sight, beginning the fact if need be. What it sees stands.
Fact *facts_learn(World *w, u32 slot, Handle about, enum Sense sense, u8 awareness, Vec at);
void facts_on_damage(World *w, u32 slot, Handle attacker, Vec from, f64 damage);
// After a look: what it did not see is no longer visible, and awareness runs out.
void facts_age_enemies(World *w, u32 slot);
// The same for friends. It also drops the facts about those who have gone.
void facts_age_friends(World *w, u32 slot);
// Lets the awareness run out at once. The fact stays in the row.
void fact_expire(World *w, u32 slot, Fact *fact);
// Drops the facts about actors that have gone, or have changed between friend and enemy.
void facts_drop_stale(World *w, u32 slot);
// Drops the fact about one enemy, and any alert trigger that this enemy caused.
void facts_forget_enemy(World *w, u32 slot, Handle actor);
void facts_forget_all(World *w, u32 slot);
// Starts its facts and its focus on their way from memory.
void facts_prefetch(const World *w, u32 slot);
