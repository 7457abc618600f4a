#include "perception/facts.h"

#include "core/events.h"

// A full row evicts the fact with the lowest priority. A grade of awareness outweighs any distance,
// and being the target or a player outweighs any grade.
static const f64 GRADE_PRIORITY = 1e9, PROTECTED_PRIORITY = 1e11;
// In grades of awareness: a friend ranks between a forgotten enemy and a suspected one, and a body
// ranks above a friend.
static const f64 FRIEND_GRADE = 0.4, BODY_GRADE = 0.7, FORGOTTEN_FRIEND_GRADE = -1;
// Multiplies the squared distance: a new fact evicts one of the same grade only if it is at most
// half as far.
static const f64 NEWCOMER_HANDICAP = 4;
enum { PREFETCHED_BYTES = 6 * CACHE_LINE };

void facts_prefetch(const World *w, u32 slot) {
    prefetch(&w->targeting[slot]);
    prefetch(&w->targeting[slot].tracking);
    const char *row = (const char *)facts_of(w, slot);
    prefetch(w->fact_tags + (size_t)slot * FACTS_PER_ACTOR);
    // Repeating the last line is quicker than a loop whose length cannot be predicted.
    size_t last = w->minds[slot].enemies * sizeof(Fact);
    for (size_t at = 0; at < PREFETCHED_BYTES; at += CACHE_LINE)
        prefetch(row + (at < last ? at : last));
}

void facts_prefetch_friends(const World *w, u32 slot) {
    const char *end = (const char *)facts_of(w, slot + 1);
    for (size_t at = PREFETCHED_BYTES; at < FACTS_PER_ACTOR * sizeof(Fact); at += CACHE_LINE)
        prefetch(end - (at - PREFETCHED_BYTES) - 1);
}

static void tag(World *w, const Fact *fact) { w->fact_tags[fact - w->facts] = (u8)fact->who; }

void facts_restore(World *w, u32 slot) { FOR_FACTS(fact, w, slot) tag(w, fact); }

Fact *fact_about(const World *w, u32 slot, Handle about) {
    const Mind *mind = &w->minds[slot];
    u32 enemies = (1u << mind->enemies) - 1, friends = ~0u << (FACTS_PER_ACTOR - mind->friends);
    return fact_among(w, slot, about, enemies | friends);
}

static bool is_of_friend(const World *w, u32 slot, const Fact *fact) {
    return fact >= facts_of(w, slot) + w->minds[slot].enemies;
}

// An actor that the NPC is ordered to attack is an enemy, whatever its side.
static bool is_friend(const World *w, u32 slot, Handle who) {
    return relation_of(w, slot, slot_of(who)) != RELATION_HOSTILE && who != w->minds[slot].told_of;
}

static void set_awareness(World *w, u32 slot, Fact *fact, u8 awareness) {
    bool was = fact->awareness == AWARENESS_DEFINITE, is = awareness == AWARENESS_DEFINITE;
    fact->awareness = awareness;
    if (was == is || is_of_friend(w, slot, fact) || type_of(w, slot)->is.player) return;
    if (fact->standing == STANDING_THREAT && !is) fact->standing = STANDING_LOST;
    event_emit(w, is ? EVENT_SPOTTED : EVENT_LOST, w->identities[slot].handle, fact->who, 0);
}

static FactSource *source_of(const World *w, const Fact *fact) {
    return &w->fact_sources[fact - w->facts];
}

static void remove_fact(World *w, u32 slot, Fact *fact) {
    Mind *mind = &w->minds[slot];
    set_awareness(w, slot, fact, AWARENESS_FORGOTTEN);
    bool friend = is_of_friend(w, slot, fact);
    int last = friend ? FACTS_PER_ACTOR - mind->friends-- : --mind->enemies;
    *fact = facts_of(w, slot)[last];
    tag(w, fact);
    if (!friend || fact->sense == SENSE_TOLD)
        *source_of(w, fact) = *source_of(w, facts_of(w, slot) + last);
    if (has_floors(&w->map))
        w->fact_heights[fact - w->facts] = w->fact_heights[facts_of(w, slot) + last - w->facts];
}

static f64 fact_priority(const World *w, u32 slot, Handle who, bool player, bool friend,
                         u8 awareness, f64 away2) {
    bool protected = player || who == w->targeting[slot].target || who == w->minds[slot].told_of;
    f64 grade = awareness;
    if (friend) {
        grade = !w->identities[slot_of(who)].alive ? BODY_GRADE
                : awareness                        ? FRIEND_GRADE
                                                   : FORGOTTEN_FRIEND_GRADE;
    }
    return protected * PROTECTED_PRIORITY + grade * GRADE_PRIORITY - away2;
}

static f64 new_fact_priority(const World *w, u32 slot, Handle who, u8 awareness, f64 away2) {
    return fact_priority(w, slot, who, type_of(w, slot_of(who))->is.player, is_friend(w, slot, who),
                         awareness, away2 * NEWCOMER_HANDICAP);
}

// The fact with the lowest priority below `*lowest`, or NULL. Lowers `*lowest` to that priority.
static Fact *lowest_fact(const World *w, u32 slot, f64 *lowest) {
    Fact *least = NULL;
    FOR_FACTS(fact, w, slot) {
        if (fact->who == w->targeting[slot].target) continue;
        f64 own =
            fact_priority(w, slot, fact->who, fact->player, is_of_friend(w, slot, fact),
                          fact->awareness, distance2(w->bodies[slot].at, fact_position(w, fact)));
        if (own < *lowest) *lowest = own, least = fact;
    }
    return least;
}

static bool is_full(const Mind *mind) { return mind->enemies + mind->friends == FACTS_PER_ACTOR; }

bool fact_has_room(const World *w, u32 slot, Handle about, u8 awareness, f64 away2, f64 *lowest) {
    if (!is_full(&w->minds[slot])) return true;
    if (*lowest == INFINITY) lowest_fact(w, slot, lowest);
    return new_fact_priority(w, slot, about, awareness, away2) > *lowest;
}

Fact *fact_add(World *w, u32 slot, Handle about, u8 awareness, f64 away2) {
    if (is_unconscious(w, slot)) return NULL;
    Mind *mind = &w->minds[slot];
    if (is_full(mind)) {
        f64 own = new_fact_priority(w, slot, about, awareness, away2);
        Fact *least = lowest_fact(w, slot, &own);
        if (!least) return NULL;
        remove_fact(w, slot, least);
    }
    int index = is_friend(w, slot, about) ? FACTS_PER_ACTOR - ++mind->friends : mind->enemies++;
    Fact *fact = facts_of(w, slot) + index;
    *fact = (Fact){.who = about, .player = type_of(w, slot_of(about))->is.player};
    tag(w, fact);
    return fact;
}

static u32 memory_ticks(const World *w, u32 slot, bool friend, u8 awareness) {
    const TypeTuning *is = &type_of(w, slot)->is;
    return (friend ? is->ally_memory_ticks : is->enemy_memory_ticks)[awareness];
}

static void recognise(Mind *mind, Fact *fact, enum Sense sense) {
    fact->detection = FULL_DETECTION;
    if (fact->standing != STANDING_THREAT) {
        if (fact->standing == STANDING_SHUNNED) return;
        if (fact->standing == STANDING_NONE) {
            fact->first_sense = (u8)sense;
            // An enemy that was too hard to reach for a search may still be worth a chase.
            if (fact->awareness != AWARENESS_DEFINITE) fact->out_of_reach = false;
        }
        if (!fact->startled && sense == SENSE_SIGHT) mind->alert_triggers |= TRIGGER_STARTLED;
        fact->standing = STANDING_THREAT;
        mind->rerank = true;
        fact->startled = true;
    }
    mind->alert_triggers |= TRIGGER_ENEMY;
}

// Whether the NPC becomes surer of an enemy, is told of one that it is unsure of, or finds again
// one that it had lost.
static bool is_news(const Fact *fact, enum Sense sense, u8 awareness) {
    return awareness > fact->awareness ||
           (sense == SENSE_TOLD && awareness == fact->awareness &&
            awareness < AWARENESS_DEFINITE) ||
           (awareness == AWARENESS_DEFINITE &&
            (fact->standing == STANDING_NONE || fact->standing == STANDING_LOST));
}

_Static_assert(LEARNT_SIGHT == SENSE_SIGHT + 1 && LEARNT_REVEALED == SENSE_TOLD + 1 &&
                   LEARNT_TOLD == SENSES + 1,
               "Learnt begins with the senses");

void fact_refresh(World *w, u32 slot, Fact *fact, enum Sense sense, u8 awareness, Spot at) {
    if (fact->awareness == AWARENESS_FORGOTTEN) {
        fact->damage = 0;
        fact->out_of_reach = false;
    }
    fact_set_spot(w, fact, at);
    fact->drift_x = fact->drift_y = 0;
    fact->sensed_at = w->clock.tick;
    fact->sense = (u8)sense;
    bool friend = is_of_friend(w, slot, fact);
    if (friend ? sense == SENSE_TOLD : is_news(fact, sense, awareness))
        *source_of(w, fact) =
            (FactSource){.by = sense == SENSE_TOLD ? 0 : (u32)(fact->who >> SLOT_BITS),
                         .tick = w->clock.tick,
                         .how = (u8)(sense + 1)};
    if (awareness < fact->awareness) return;
    fact->fades_at = w->clock.tick + memory_ticks(w, slot, friend, awareness);
    if (awareness == AWARENESS_DEFINITE && !friend) recognise(&w->minds[slot], fact, sense);
    if (awareness != fact->awareness) set_awareness(w, slot, fact, awareness);
}

Fact *facts_learn(World *w, u32 slot, Handle about, enum Sense sense, u8 awareness, Spot at) {
    if (w->identities[slot_of(about)].concealment || slot_of(about) == slot) return NULL;
    Fact *fact = fact_about(w, slot, about);
    if (!fact) {
        f64 away2 = awareness == AWARENESS_DEFINITE ? 0 : distance2(w->bodies[slot].at, at.at);
        if (!(fact = fact_add(w, slot, about, awareness, away2))) return NULL;
    }
    if (!fact->visible) fact_refresh(w, slot, fact, sense, awareness, at);
    else if (awareness > fact->awareness)
        fact_refresh(w, slot, fact, sense, awareness, fact_spot(w, fact));
    return fact;
}

void facts_on_damage(World *w, u32 slot, Handle attacker, Spot from, f64 damage) {
    if (type_of(w, slot)->is.player) return;
    Fact *fact = facts_learn(w, slot, attacker, SENSE_HIT, AWARENESS_DEFINITE, from);
    if (relation_of(w, slot, slot_of(attacker)) == RELATION_NEUTRAL) {
        // It holds no grudge, so it may not attack a neutral, but it is alerted.
        w->minds[slot].alert_triggers |= TRIGGER_ENEMY;
        request_sense(w, slot);
    }
    if (!fact || is_of_friend(w, slot, fact)) return;
    if (fact->standing == STANDING_SHUNNED) fact->standing = STANDING_THREAT;
    fact->damage = (f32)min(fact->damage + damage, 1e9);
    w->minds[slot].alert_triggers |= TRIGGER_ENEMY | TRIGGER_HIT;
    w->minds[slot].rerank = true;
    request_sense(w, slot);
}

bool gar_tell(World *w, Handle actor, Handle about, f64 x, f64 y, f64 z, u8 awareness, u8 how,
              u32 by, u32 tick) {
    if (!is_alive(w, actor) || !is_alive(w, about) || !is_sane_vec(vec(x, y)) || how >= LEARNTS)
        return false;
    u32 slot = slot_of(actor);
    if (!awareness || awareness >= AWARENESSES || type_of(w, slot)->is.player) return false;
    const Fact *fact =
        facts_learn(w, slot, about, SENSE_TOLD, awareness, spot_for(w, slot_of(about), x, y, z));
    if (!fact) return false;
    // If it was news, fact_refresh has just noted it as revealed.
    FactSource *source = source_of(w, fact);
    if (source->how == LEARNT_REVEALED && source->tick == w->clock.tick &&
        about != w->minds[slot].told_of)
        *source = (FactSource){.by = by, .tick = tick, .how = how};
    request_sense(w, slot);
    return true;
}

void facts_tell(World *w, u32 slot, Handle about, Spot at, enum Learnt how, Handle by) {
    gar_tell(w, w->identities[slot].handle, about, at.at.x, at.at.y, at.z, AWARENESS_DEFINITE,
             (u8)how, (u32)(by >> SLOT_BITS), w->clock.tick);
}

void facts_drop_stale(World *w, u32 slot) {
    const Mind *mind = &w->minds[slot];
    for (int i = mind->enemies + mind->friends - 1; i >= 0; i--) {
        Fact *fact = fact_at(w, slot, i);
        bool holds = is_present(w, fact->who) &&
                     is_friend(w, slot, fact->who) == is_of_friend(w, slot, fact) &&
                     (!type_of(w, slot)->is.player || fact->who == mind->told_of);
        if (!holds) remove_fact(w, slot, fact);
    }
}

bool gar_keep_revealed(World *w, Handle actor, Handle about) {
    if (!is_alive(w, actor) || about == actor || (about && !is_alive(w, about))) return false;
    u32 slot = slot_of(actor);
    w->minds[slot].told_of = about;
    facts_drop_stale(w, slot);
    if (about)
        facts_learn(w, slot, about, SENSE_TOLD, AWARENESS_DEFINITE, spot_of(w, slot_of(about)));
    return true;
}

i64 gar_fact_row(World *w, Handle actor, Handle about) {
    if (!is_present(w, actor) || !is_present(w, about)) return -1;
    const Fact *fact = fact_about(w, slot_of(actor), about);
    return fact ? fact - w->facts : -1;
}

i64 gar_latest_enemy_row(World *w, Handle actor) {
    if (!is_alive(w, actor)) return -1;
    const Fact *row = facts_of(w, slot_of(actor)), *latest = NULL;
    for (const Fact *fact = row; fact < row + w->minds[slot_of(actor)].enemies; fact++) {
        if (!fact->awareness || fact->standing == STANDING_SHUNNED || !is_alive(w, fact->who))
            continue;
        if (!latest || fact->sensed_at > latest->sensed_at) latest = fact;
    }
    return latest ? latest - w->facts : -1;
}

void fact_expire(World *w, u32 slot, Fact *fact) {
    set_awareness(w, slot, fact, AWARENESS_FORGOTTEN);
    fact->standing = STANDING_NONE;
    fact->detection = 0;
}

// Emits no EVENT_LOST, because a dead NPC's EVENT_DIED implies them all.
void facts_forget_all(World *w, u32 slot) {
    Mind *mind = &w->minds[slot];
    mind->enemies = mind->friends = mind->alert_triggers = mind->context = 0;
    mind->top_threat = mind->told_of = 0;
    mind->detection = 0;
    mind->attending = false;
}

bool gar_wipe_facts(World *w, Handle actor) {
    if (!is_alive(w, actor)) return false;
    FOR_FACTS(fact, w, slot_of(actor)) set_awareness(w, slot_of(actor), fact, AWARENESS_FORGOTTEN);
    facts_forget_all(w, slot_of(actor));
    return true;
}

void facts_forget_enemy(World *w, u32 slot, Handle actor) {
    Mind *mind = &w->minds[slot];
    Fact *fact = fact_about_enemy(w, slot, actor);
    if (fact) remove_fact(w, slot, fact);
    if (mind->told_of == actor) mind->told_of = 0;
    if (w->attentions[slot].who == actor) mind->alert_triggers &= (u8)~TRIGGER_NOTICED;
    // Any other recognised enemy sets these triggers again at the next look.
    if (fact) mind->alert_triggers &= (u8) ~(TRIGGER_ENEMY | TRIGGER_STARTLED | TRIGGER_HIT);
    if (!mind->enemies) mind->detection = 0;
}

static inline void age_fact(World *w, u32 slot, Fact *fact, bool friend) {
    u32 now = w->clock.tick;
    bool fresh = fact->sensed_at == now, seen = fresh & (fact->sense == SENSE_SIGHT);
    fact->visible = seen | (fresh & (fact->sense == SENSE_GLIMPSE));
    if (__builtin_expect(!((fact->awareness != 0) & (now >= fact->fades_at) & !seen), 1)) return;
    if (fact->awareness == AWARENESS_WEAK && w->levels[w->minds[slot].alertness].keeps_facts)
        return;
    set_awareness(w, slot, fact, fact->awareness - 1);
    fact->fades_at += memory_ticks(w, slot, friend, fact->awareness);
}

void facts_age_enemies(World *w, u32 slot) {
    Mind *mind = &w->minds[slot];
    int fade = type_of(w, slot)->detection_fade;
    for (Fact *fact = facts_of(w, slot), *end = fact + mind->enemies; fact < end; fact++) {
        age_fact(w, slot, fact, false);
        bool fading = !fact->visible & (fact->awareness != AWARENESS_DEFINITE);
        fact->detection = (u16)max_int(fact->detection - fade * fading, 0);
    }
}

void facts_age_friends(World *w, u32 slot) {
    Mind *mind = &w->minds[slot];
    Fact *row = facts_of(w, slot);
    for (int i = FACTS_PER_ACTOR - mind->friends; i < FACTS_PER_ACTOR; i++) {
        if (w->identities[slot_of(row[i].who)].handle != row[i].who) remove_fact(w, slot, row + i);
        else age_fact(w, slot, row + i, true);
    }
    // The removals come after the loads, so that no load waits for a branch on the one before it.
    u32 gone = 0;
    for (int i = 0, count = mind->enemies; i < count; i++) {
        const Identity *other = &w->identities[slot_of(row[i].who)];
        bool present = other->handle == row[i].who;
        row[i].detection = (u16)(row[i].detection * (other->alive | !present));
        gone |= (u32)!present << i;
    }
    for (int i; gone; gone ^= 1u << i) remove_fact(w, slot, row + (i = 31 - __builtin_clz(gone)));
}
