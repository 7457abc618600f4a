#include "senses.h"

#include "lines.h"
#include "world.h"

static const f64 DRIFT_UNITS = 4; // to a metre a second
// One who has gone out of sight is looked for this many seconds further along its way.
static const f64 GUESS_AHEAD = 0.7;
// Within this many metres smoke hides nobody, or those fighting in it could not fight back.
static const f64 SEEN_IN_SMOKE = 1.8;
// A grade of awareness outweighs any distance, and the target or a player outweighs any grade.
static const f64 GRADE_WORTH = 1e9, SPARED_WORTH = 1e11;
// A newcomer pushes out one as well known only if it is at most half as far.
static const f64 NEWCOMER_HANDICAP = 4;

enum { BATCH = 8, FACTS_FETCHED = 6 };

static Fact *row_of(World *w, u32 slot) { return &w->facts[(size_t)slot * FACTS_PER_ACTOR]; }

void senses_fetch_row(World *w, u32 slot) {
    __builtin_prefetch(&w->focuses[slot]);
    for (int i = 0; i < FACTS_FETCHED; i += 2) __builtin_prefetch(row_of(w, slot) + i);
}

Fact *senses_fact(World *w, u32 slot, Handle about) {
    // Looking at every one is quicker than guessing wrong where the search will stop.
    Fact *row = row_of(w, slot);
    int found = 0;
    for (int i = 0, count = w->minds[slot].facts; i < count; i++)
        found |= (row[i].who == about) << i;
    return found ? row + __builtin_ctz((u32)found) : NULL;
}

Vec senses_place(const World *w, const Fact *fact) {
    return add(w->map.origin, vec(fact->x, fact->y));
}

static void set_awareness(World *w, u32 slot, Fact *fact, u8 awareness) {
    bool was = fact->awareness == AWARENESS_DEFINITE, is = awareness == AWARENESS_DEFINITE;
    fact->awareness = awareness;
    if (was == is || type_of(w, slot)->is.player) return;
    event_emit(w, is ? EVENT_SPOTTED : EVENT_LOST, w->identities[slot].handle, fact->who, 0);
}

static void drop_fact(World *w, u32 slot, Fact *fact) {
    set_awareness(w, slot, fact, AWARENESS_FORGOTTEN);
    *fact = row_of(w, slot)[--w->minds[slot].facts];
}

static f64 worth(const World *w, u32 slot, Handle who, bool player, u8 awareness, f64 away2) {
    bool spared = player || who == w->focuses[slot].target || who == w->minds[slot].told_of;
    return spared * SPARED_WORTH + awareness * GRADE_WORTH - away2;
}

// The place for a new fact, which may be one still in use; NULL if all that it knows matters more.
static Fact *room_for(World *w, u32 slot, Handle who, f64 away2) {
    Fact *row = row_of(w, slot), *least = NULL;
    if (w->minds[slot].facts < FACTS_PER_ACTOR) return &row[w->minds[slot].facts];
    bool player = type_of(w, slot_of(who))->is.player;
    f64 lowest = worth(w, slot, who, player, AWARENESS_DEFINITE, away2 * NEWCOMER_HANDICAP);
    for (Fact *fact = row; fact < row + FACTS_PER_ACTOR; fact++) {
        if (fact->who == w->focuses[slot].target) continue;
        f64 own = worth(w, slot, fact->who, fact->player, fact->awareness,
                        distance2(w->bodies[slot].at, senses_place(w, fact)));
        if (own < lowest) lowest = own, least = fact;
    }
    return least;
}

static void begin_fact(World *w, u32 slot, Fact *room, Handle who) {
    if (room == row_of(w, slot) + w->minds[slot].facts) w->minds[slot].facts++;
    else set_awareness(w, slot, room, AWARENESS_FORGOTTEN);
    *room = (Fact){.who = who, .player = type_of(w, slot_of(who))->is.player};
}

static void refresh_fact(World *w, u32 slot, Fact *fact, enum Sense sense, Vec at, Vec velocity) {
    if (fact->awareness == AWARENESS_FORGOTTEN) {
        fact->first_sense = (u8)sense;
        fact->damage = 0;
        fact->out_of_reach = false;
    }
    fact->x = (f32)(at.x - w->map.origin.x);
    fact->y = (f32)(at.y - w->map.origin.y);
    fact->drift_x = (i8)clamp(velocity.x * DRIFT_UNITS, -127, 127);
    fact->drift_y = (i8)clamp(velocity.y * DRIFT_UNITS, -127, 127);
    fact->sensed_at = w->minds[slot].danger_at = w->clock.tick;
    fact->sense = (u8)sense;
    w->minds[slot].alarmed = true;
    if (fact->awareness != AWARENESS_DEFINITE) set_awareness(w, slot, fact, AWARENESS_DEFINITE);
}

static Fact *learn(World *w, u32 slot, Handle about, enum Sense sense, Vec at) {
    Fact *fact = senses_fact(w, slot, about);
    if (!fact) {
        if (!(fact = room_for(w, slot, about, 0))) return NULL;
        begin_fact(w, slot, fact, about);
    }
    if (!fact->visible) refresh_fact(w, slot, fact, sense, at, vec(0, 0));
    return fact;
}

void senses_learn(World *w, u32 slot, Handle about, enum Sense sense, Vec at, f64 damage) {
    if (!is_alive(w, about) || relation_of(w, slot, slot_of(about)) != RELATION_HOSTILE) return;
    if (type_of(w, slot)->is.player) return;
    Fact *fact = learn(w, slot, about, sense, at);
    if (fact) fact->damage = (f32)lesser(fact->damage + damage, 1e9);
    w->identities[slot].stirred = true;
}

bool gar_keep_told(World *w, Handle actor, Handle about) {
    if (!is_alive(w, actor) || about == actor || (about && !is_alive(w, about))) return false;
    w->minds[slot_of(actor)].told_of = about;
    if (about) learn(w, slot_of(actor), about, SENSE_TOLD, w->bodies[slot_of(about)].at);
    else senses_drop_void_facts(w, slot_of(actor));
    return true;
}

i64 gar_fact_row(World *w, Handle actor, Handle about) {
    if (!is_present(w, actor) || !is_present(w, about)) return -1;
    const Fact *fact = senses_fact(w, slot_of(actor), about);
    return fact ? fact - w->facts : -1;
}

i64 gar_latest_fact_row(World *w, u32 slot) {
    if (slot >= actor_slots(w) || !w->minds[slot].facts) return -1;
    const Fact *row = row_of(w, slot), *latest = row;
    for (const Fact *fact = row; fact < row + w->minds[slot].facts; fact++) {
        if (fact->sensed_at > latest->sensed_at) latest = fact;
    }
    return latest - w->facts;
}

static bool is_void(const World *w, u32 slot, const Fact *fact) {
    if (!is_present(w, fact->who)) return true;
    if (fact->who == w->minds[slot].told_of) return false;
    return relation_of(w, slot, slot_of(fact->who)) != RELATION_HOSTILE ||
           type_of(w, slot)->is.player;
}

void senses_drop_void_facts(World *w, u32 slot) {
    Fact *row = row_of(w, slot);
    for (int i = w->minds[slot].facts - 1; i >= 0; i--) {
        if (is_void(w, slot, &row[i])) drop_fact(w, slot, &row[i]);
    }
}

// The dead lose sight of nobody: their `died` says it all.
void senses_forget_all(World *w, u32 slot) {
    Mind *mind = &w->minds[slot];
    mind->facts = 0;
    mind->top_threat = mind->told_of = 0;
    mind->alarmed = false;
}

static bool is_in_view(const World *w, u32 slot, u32 other, f64 away2) {
    const Map *map = &w->map;
    const Body *own = &w->bodies[slot], *theirs = &w->bodies[other];
    const TypeTuning *is = &type_of(w, slot)->is;
    if (map->has_hiding && away2 > square(is->hidden_range) &&
        map_flags(map, map_cell(map, theirs->at)) & CELL_HIDING) {
        return false;
    }
    return line_clear(map, own->at, own->z + is->eye, theirs->at,
                      theirs->z + type_of(w, other)->is.eye,
                      away2 < square(SEEN_IN_SMOKE) ? STOPS_SHOTS : STOPS_SIGHT);
}

// Returns the bit of the fact that it has refreshed, or 0.
static u32 try_to_see(World *w, u32 slot, u32 other, bool in_the_open) {
    f64 away2 = distance2(w->bodies[slot].at, w->bodies[other].at);
    Handle who = w->identities[other].handle;
    Fact *fact = senses_fact(w, slot, who), *room = fact ? fact : room_for(w, slot, who, away2);
    if (!room || !(in_the_open || is_in_view(w, slot, other, away2))) return 0;
    if (!fact) begin_fact(w, slot, room, who);
    refresh_fact(w, slot, room, SENSE_SIGHT, w->bodies[other].at, w->bodies[other].velocity);
    return 1u << (room - row_of(w, slot));
}

// The box round a cone, from its tip.
static void cone_box(Vec look, Vec half, f64 range, Vec *low, Vec *high) {
    Vec left = rotate(look, vec(half.x, -half.y)), right = rotate(look, half);
    low->x = -look.x >= half.x ? -1 : lesser(lesser(left.x, right.x), 0);
    low->y = -look.y >= half.x ? -1 : lesser(lesser(left.y, right.y), 0);
    high->x = look.x >= half.x ? 1 : greater(greater(left.x, right.x), 0);
    high->y = look.y >= half.x ? 1 : greater(greater(left.y, right.y), 0);
    *low = scale(*low, range);
    *high = scale(*high, range);
}

typedef struct {
    f32 look_x, look_y, range2;
    f32 edge; // the cosine of half its angle, squared with its sign kept
} Cone;

static inline Ints in_cone(const Cone *cone, Floats x, Floats y) {
    Floats away2 = x * x + y * y, ahead = x * cone->look_x + y * cone->look_y;
    return (away2 <= cone->range2) & (ahead * floats_abs(ahead) >= cone->edge * away2);
}

// Writes out the enemies within its cone, and counts those near it.
static u32 find_enemies_ahead(World *w, const Neighbour *self, u32 *found) {
    const ActorType *type = type_of(w, self->slot);
    const u8 *relations = w->relations[self->side];
    Vec at = vec(self->x, self->y), look = w->bodies[self->slot].look, low, high;
    f64 near = w->settings.near_distance;
    cone_box(look, type->half_sight, type->is.sight_range, &low, &high);
    low = vec(lesser(low.x, -near), lesser(low.y, -near));
    high = vec(greater(high.x, near), greater(high.y, near));
    f32 near2 = (f32)(near * near);
    Cone cone = {(f32)look.x, (f32)look.y, (f32)square(type->is.sight_range),
                 (f32)(type->half_sight.x * fabs(type->half_sight.x) - 1e-6)};

    int friends = 0, foes = 0;
    u32 count = 0;
    Sweep sweep = grid_sweep(&w->grid, add(at, low), add(at, high));
    FOR_NEIGHBOURS_WHERE(other, sweep, self, (x * x + y * y < near2) | in_cone(&cone, x, y), {
        u8 relation = relations[other->side];
        Floats x = {other->x - self->x}, y = {other->y - self->y};
        bool close = x[0] * x[0] + y[0] * y[0] < near2;
        friends += close & (relation == RELATION_ALLIED);
        foes += close & (relation == RELATION_HOSTILE);
        found[count] = other->slot;
        count += (relation == RELATION_HOSTILE) & (!close || in_cone(&cone, x, y)[0]);
    })
    w->identities[self->slot].friends_near = (u8)clamp(friends - 1, 0, UINT8_MAX);
    w->identities[self->slot].foes_near = (u8)lesser_int(foes, UINT8_MAX);
    return type->is.player ? 0 : count;
}

// `seen` has a bit for each fact whose subject is in sight now.
static void age_facts(World *w, u32 slot, u32 seen) {
    const u32 *runs_out = type_of(w, slot)->is.memory_ticks;
    Fact *row = row_of(w, slot);
    for (int i = w->minds[slot].facts - 1; i >= 0; i--) {
        Fact *fact = &row[i];
        fact->visible = seen >> i & 1;
        if (w->identities[slot_of(fact->who)].handle != fact->who) {
            drop_fact(w, slot, fact);
        } else if ((fact->awareness != 0) &
                   (w->clock.tick - fact->sensed_at >= runs_out[fact->awareness])) {
            set_awareness(w, slot, fact, fact->awareness - 1);
        }
    }
}

void senses_track_target(World *w, u32 slot) {
    Focus *focus = &w->focuses[slot];
    const Fact *fact = is_alive(w, focus->target) ? senses_fact(w, slot, focus->target) : NULL;
    bool was_tracking = focus->tracking;
    focus->tracking = fact && (fact->visible || focus->target == w->minds[slot].told_of);
    if (!fact) return;
    if (focus->tracking && !was_tracking) wake(w, slot, WAKE_SIGHTED);
    focus->quarry = senses_place(w, fact);
    if (focus->tracking || (!fact->drift_x && !fact->drift_y)) return;
    Footing footing = {.radius = type_of(w, slot)->is.radius, .barriers = CELL_BARRED};
    Vec guess = scale(vec(fact->drift_x, fact->drift_y), GUESS_AHEAD / DRIFT_UNITS);
    focus->quarry = walls_slide(&w->map, focus->quarry, guess, &footing);
}

// Whether nothing at all stands among an actor and these others. That one test spares a line each.
static bool all_in_the_open(const World *w, u32 slot, const u32 *others, u32 count) {
    Vec low = w->bodies[slot].at, high = low;
    for (u32 i = 0; i < count; i++) {
        Vec at = w->bodies[others[i]].at;
        low = vec(lesser(low.x, at.x), lesser(low.y, at.y));
        high = vec(greater(high.x, at.x), greater(high.y, at.y));
    }
    const Map *map = &w->map;
    return !map->has_hiding && !map->has_heights &&
           !plane_any_near(&map->hinders_sight, map_local(map, low), map_local(map, high), 0);
}

static void refresh(World *w, u32 slot, const u32 *enemies, u32 count) {
    Mind *mind = &w->minds[slot];
    u32 seen = 0;
    bool in_the_open = count > 1 && all_in_the_open(w, slot, enemies, count);
    for (u32 i = 0; i < count; i++) seen |= try_to_see(w, slot, enemies[i], in_the_open);
    age_facts(w, slot, seen);
    if (mind->told_of && is_alive(w, mind->told_of)) {
        learn(w, slot, mind->told_of, SENSE_TOLD, w->bodies[slot_of(mind->told_of)].at);
    }
    senses_track_target(w, slot);
}

// Lists in w->lookers, by slot, and marks those who are due or stirred.
static void choose_lookers(World *w) {
    u32 every = w->settings.look_ticks, phase = w->clock.tick % every, count = 0;
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        Identity *identity = &w->identities[slot];
        w->lookers.items[count] = slot;
        count += w->marks[slot] = identity->alive & ((phase == 0) | identity->stirred);
        identity->stirred = false;
        if (++phase == every) phase = 0;
    }
    w->lookers.count = count;
}

// First finds what a few lookers might see, and only then has them look: meanwhile all the rows
// that this takes come in from memory together. The lookers are given as entries of the grid.
static void look_in_batch(World *w, const u32 *lookers, u32 count) {
    size_t ends[BATCH + 1] = {0};
    for (u32 i = 0; i < count; i++) {
        const Neighbour *self = &w->grid.entries[lookers[i]];
        senses_fetch_row(w, self->slot);
        if (!LIST_FIT(w, w->pairs, ends[i] + w->grid.count + 1)) return;
        u32 found = find_enemies_ahead(w, self, w->pairs.items + ends[i]);
        for (u32 n = 0; n < found; n++) {
            u32 enemy = w->pairs.items[ends[i] + n];
            __builtin_prefetch(&w->identities[enemy]);
            __builtin_prefetch(&w->bodies[enemy].at);
            __builtin_prefetch(&w->bodies[enemy].z);
        }
        ends[i + 1] = ends[i] + found;
    }
    for (u32 i = 0; i < count; i++) {
        u32 slot = w->grid.entries[lookers[i]].slot;
        refresh(w, slot, w->pairs.items + ends[i], (u32)(ends[i + 1] - ends[i]));
    }
}

void gar_sense(World *w) {
    grid_refresh(w);
    w->lookers.count = 0;
    if (!LIST_FIT(w, w->lookers, actor_slots(w))) return;
    choose_lookers(w);
    // In the grid's order, each looks at much the same neighbours as the one before.
    u32 *entries = w->listed_slots, count = grid_marked(w, 1, 1, entries);
    for (u32 first = 0; first < count; first += BATCH) {
        for (u32 i = first + BATCH; i < first + 2 * BATCH && i < count; i++) {
            u32 slot = w->grid.entries[entries[i]].slot;
            __builtin_prefetch(&w->identities[slot]);
            __builtin_prefetch(&w->bodies[slot].at);
            __builtin_prefetch(&w->bodies[slot].look);
            __builtin_prefetch(&w->minds[slot].facts);
        }
        look_in_batch(w, entries + first, count - first < BATCH ? count - first : BATCH);
    }
}
