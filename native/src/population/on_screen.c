#include "population/on_screen.h"

#include <stdlib.h>
#include <string.h>

#include "core/angle.h"
#include "core/parallel.h"
#include "core/simd.h"
#include "core/sort.h"
#include "core/world.h"
#include "map/line_of_sight.h"

// Added to the distance of an NPC that is off screen, so that it ranks after all that are on
// screen.
static const f64 OFF_SCREEN_LAST = 1e6;
// Of the view's range: beyond this, all players count as equally far.
static const f64 RANKED_WITHIN = 1.5;
// In cells. A camera's line of more than LONG_LINE is traced once in (length / CELLS_A_TURN)
// checks.
static const f64 LONG_LINE = 256, CELLS_A_TURN = 64;
// Up to so many players, testing them all is quicker than a search.
enum { FEW_PLAYERS = 256 };

void list_players(World *w) {
    if (w->players_listed) return;
    w->players_listed = true;
    w->player_slots.count = 0;
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        if (w->identities[slot].handle && type_of(w, slot)->is.player)
            LIST_PUSH(w, w->player_slots, slot);
    }
}

bool gar_camera_set(World *w, const char *name, f64 x, f64 y, f64 z, f64 height, f64 heading,
                    f64 degrees, f64 range) {
    u32 *used = &w->used[TABLE_CAMERAS], row = 0;
    if (!*name || !is_sane_vec(vec(x, y)) || !is_sane_vec(vec(height, heading)) ||
        !is_sane_vec(vec(degrees, range)))
        return false;
    while (row < *used && strncmp(w->cameras[row].name.text, name, NAME_BYTES - 1)) row++;
    if (!(range > 0)) {
        if (row < *used) w->cameras[row] = (Camera){0};
        return row < *used;
    }
    if (row == *used) {
        for (row = 0; row < *used && w->cameras[row].range > 0;) row++;
    }
    if (row == MAX_CAMERAS) return false;
    *used += row == *used;
    w->cameras[row] = (Camera){.at = vec(x, y),
                               .facing = angle_vector(heading),
                               .z = (f32)(spot_given(w, x, y, z).z + height),
                               .range = (f32)range,
                               .cosine = (f32)angle_vector(degrees / 2).x};
    strncpy(w->cameras[row].name.text, name, NAME_BYTES - 1);
    return true;
}

static bool has_line(const World *w, Vec from, f64 z, Spot place) {
    return line_clear(&w->map, from, z, place.at,
                      spot_ground(&w->map, place) + w->settings.view_height, STOPS_SIGHT);
}

bool player_has_line(const World *w, u32 player, Spot place) {
    const Body *body = &w->bodies[player];
    return has_line(w, body->at, body->z + type_of(w, player)->is.eye, place);
}

static bool in_cone(Vec offset, Vec facing, f64 cosine, f64 radius) {
    return dot(offset, facing) + radius >= cosine * length(offset);
}

static bool player_sees(const World *w, u32 player, Spot place, f64 radius) {
    Vec at = place.at;
    const Body *body = &w->bodies[player];
    f64 away2 = distance2(at, body->at);
    return away2 <= square(w->settings.view_range + radius) &&
           (away2 <= square(w->settings.view_behind) ||
            in_cone(sub(at, body->at), body->look, w->half_view.x, radius)) &&
           player_has_line(w, player, place);
}

// With `last`, a long line is traced only in some checks, and the others reuse *last.
static bool camera_sees(const World *w, Spot place, f64 radius, const bool *last, u32 turn) {
    Vec at = place.at;
    for (const Camera *camera = w->cameras; camera < w->cameras + w->used[TABLE_CAMERAS];
         camera++) {
        f64 away = distance(at, camera->at), cells = away * w->map.per_metre;
        if (!(camera->range > 0 && away <= camera->range + radius &&
              in_cone(sub(at, camera->at), camera->facing, camera->cosine, radius)))
            continue;
        bool rests =
            last && cells > LONG_LINE && turn % (u32)min(cells / CELLS_A_TURN, MAX_MAP_SIDE);
        if (rests ? *last : has_line(w, camera->at, camera->z, place)) return true;
    }
    return false;
}

bool gar_on_screen(World *w, f64 x, f64 y, f64 z, f64 radius) {
    if (!is_sane_vec(vec(x, y))) return false;
    Spot place = spot_given(w, x, y, z);
    list_players(w);
    for (size_t i = 0; i < w->player_slots.count; i++) {
        if (player_sees(w, w->player_slots.items[i], place, radius)) return true;
    }
    return camera_sees(w, place, radius, NULL, 0);
}

f64 gar_player_distance(World *w, f64 x, f64 y, f64 z) {
    f64 nearest2 = INFINITY;
    Spot place = spot_given(w, x, y, z);
    list_players(w);
    for (size_t i = 0; i < w->player_slots.count; i++)
        nearest2 =
            min(nearest2, spot_distance2(&w->map, place, spot_of(w, w->player_slots.items[i])));
    return sqrt(nearest2);
}

u32 gar_players(World *w) {
    list_players(w);
    w->listed = 0;
    for (size_t i = 0; i < w->player_slots.count; i++) list_actor(w, w->player_slots.items[i], 0);
    return w->listed;
}

static bool nobody_watches(World *w) {
    list_players(w);
    return !w->player_slots.count && !w->used[TABLE_CAMERAS];
}

static int by_x(const void *a, const void *b) {
    f32 first = *(const f32 *)a, second = *(const f32 *)b;
    return (first > second) - (first < second);
}

// Fills player_places with the players' x, from west to east, then their y, and then their slots.
static void sort_players_by_x(World *w) {
    size_t count = w->player_slots.count, lanes = (count + LANES - 1) / LANES * LANES;
    if (!LIST_FIT(w, w->player_places, 6 * lanes + FILTER_OVERRUN)) return;
    f32 *places = w->player_places.items, *rows = places + 3 * lanes;
    for (size_t i = 0; i < lanes; i++) {
        u32 slot = i < count ? w->player_slots.items[i] : 0;
        Vec at = i < count ? sub(w->bodies[slot].at, w->map.origin) : vec(1e9, 1e9);
        memcpy(rows + 3 * i, (f32[]){(f32)at.x, (f32)at.y, (f32)slot}, 3 * sizeof *rows);
    }
    qsort(rows, lanes, 3 * sizeof *rows, by_x);
    for (size_t i = 0; i < 3 * lanes; i++) places[i % 3 * lanes + i / 3] = rows[i];
    w->player_places.count = 3 * lanes;
}

static size_t first_lane_from(const f32 *xs, size_t lanes, f32 x) {
    size_t first = 0;
    for (size_t left = lanes; left > 1; left -= left / 2)
        first += xs[first + left / 2] < x ? left / 2 : 0;
    return first / LANES * LANES;
}

// A search among the players for the nearest to an NPC, and for any that sees it.
typedef struct {
    Spot at;
    f64 radius;
    f32 x, y, far2, sight2, nearest2;
    bool seen;
} Search;

// Tests the LANES players from `first`, which are at least `gap` metres to one side. Returns false
// if they, and so all beyond them, are too far away to matter.
static inline bool search_lanes(const World *w, Search *own, size_t first, f32 gap) {
    f32 reach2 = own->seen || own->nearest2 > own->sight2 ? own->nearest2 : own->sight2;
    if (gap > 0 && gap * gap > reach2) return false;
    size_t lanes = w->player_places.count / 3;
    const f32 *places = w->player_places.items + first;
    Floats x = floats_at(places) - own->x, y = floats_at(places + lanes) - own->y;
    Floats away2 = x * x + y * y;
    for (u32 near = lanes_true((away2 <= reach2) & (away2 < own->far2)); near; near &= near - 1) {
        int lane = __builtin_ctz(near);
        own->nearest2 = away2[lane] < own->nearest2 ? away2[lane] : own->nearest2;
        own->seen = own->seen ||
                    (away2[lane] <= own->sight2 &&
                     player_sees(w, (u32)places[2 * lanes + (size_t)lane], own->at, own->radius));
    }
    return true;
}

// Tests every player, with no search and few branches.
static void test_all_players(const World *w, Search *own) {
    size_t lanes = w->player_places.count / 3;
    const f32 *xs = w->player_places.items, *ys = xs + lanes, *slots = ys + lanes;
    for (size_t first = 0; first < lanes; first += FILTERED_AT_ONCE) {
        u32 count = (u32)min_int((int)(lanes - first), FILTERED_AT_ONCE);
        u64 near = filters.within(xs + first, ys + first, count, own->x, own->y, own->far2);
        for (; near; near &= near - 1) {
            size_t i = first + (size_t)__builtin_ctzll(near);
            f32 x = xs[i] - own->x, y = ys[i] - own->y, away2 = x * x + y * y;
            own->nearest2 = away2 < own->nearest2 ? away2 : own->nearest2;
            if (!own->seen & (away2 <= own->sight2) & (away2 < own->far2))
                own->seen = player_sees(w, (u32)slots[i], own->at, own->radius);
        }
    }
}

// Works outward from the NPC, so that among many players it soon stops.
static Search search_players(const World *w, Spot at, f64 radius) {
    Vec local = sub(at.at, w->map.origin);
    f32 far = (f32)(RANKED_WITHIN * w->settings.view_range + 1);
    Search own = {.at = at,
                  .radius = radius,
                  .x = (f32)local.x,
                  .y = (f32)local.y,
                  .far2 = far * far,
                  .sight2 = (f32)square(w->settings.view_range + radius + 1),
                  .nearest2 = far * far};
    if (w->player_slots.count <= FEW_PLAYERS) {
        test_all_players(w, &own);
        return own;
    }
    const f32 *xs = w->player_places.items;
    size_t lanes = w->player_places.count / 3, east = first_lane_from(xs, lanes, own.x),
           west = east;
    while (east < lanes || west) {
        if (east < lanes)
            east = search_lanes(w, &own, east, xs[east] - own.x) ? east + LANES : lanes;
        if (west)
            west = search_lanes(w, &own, west - LANES, own.x - xs[west - 1]) ? west - LANES : 0;
    }
    return own;
}

static void check_screens(void *world, u32 first_looker, u32 end) {
    World *w = world;
    for (u32 i = first_looker; i < end; i++) {
        u32 slot = w->lookers.items[i], later = looker_ahead(w, i, end);
        prefetch(&w->bodies[later].at), prefetch(&w->relevances[later]);
        const TypeTuning *is = &type_of(w, slot)->is;
        if (!is->screen_ticks || !is_due(w, slot, is->screen_ticks) || !w->identities[slot].alive)
            continue;
        Spot at = spot_of(w, slot);
        Search players = search_players(w, at, is->radius);
        Relevance *relevance = &w->relevances[slot];
        bool last = relevance->on_screen;
        u32 turn = w->clock.tick / is->screen_ticks + slot;
        relevance->on_screen = players.seen || camera_sees(w, at, is->radius, &last, turn);
        relevance->player_distance = (f32)sqrt(players.nearest2);
        if (relevance->on_screen) relevance->seen_at = w->clock.tick;
    }
}

void gar_check_screens(World *w) {
    if (nobody_watches(w)) return;
    sort_players_by_x(w);
    parallel_for_lookers(w, check_screens);
}

static void check_leash(World *w, u32 slot) {
    const Relevance *relevance = &w->relevances[slot];
    Vec home = add(w->map.origin, vec(relevance->home_x, relevance->home_y));
    f64 leash = relevance->leash *
                (w->signals[slot].conditions & IS_STRAYED ? w->settings.leash_return : 1);
    set_condition(w, slot, IS_STRAYED, distance(w->bodies[slot].at, home) > leash);
}

u32 gar_removals_due(World *w) {
    u32 now = w->clock.tick;
    w->listed = 0;
    for (size_t i = 0; i < w->lookers.count; i++) {
        u32 slot = w->lookers.items[i], every = type_of(w, slot)->is.removal_ticks;
        if (!every || !is_due(w, slot, every) || !w->identities[slot].alive) continue;
        const Relevance *relevance = &w->relevances[slot];
        if (relevance->leash > 0) check_leash(w, slot);
        if (relevance->going || w->targeting[slot].target) continue;
        Vec at = w->bodies[slot].at;
        bool expired = relevance->leaves_at && now >= relevance->leaves_at;
        bool unseen =
            relevance->unseen_ticks && now - relevance->seen_at >= relevance->unseen_ticks;
        bool far =
            relevance->removed_beyond > 0 &&
            gar_player_distance(w, at.x, at.y, w->bodies[slot].z) > relevance->removed_beyond;
        if (!expired && !unseen && !far) continue;
        bool seen = gar_on_screen(w, at.x, at.y, w->bodies[slot].z, type_of(w, slot)->is.radius);
        if (!seen || expired) list_actor(w, slot, seen);
    }
    return w->listed;
}

void gar_rank_priorities(World *w, u32 high, u32 medium, u32 low) {
    bool unwatched = nobody_watches(w);
    if (!LIST_FIT(w, w->members, actor_slots(w) + 1)) return;
    SortedSlot *members = w->members.items;
    u32 count = 0, wanted = (u32)min((f64)high + medium + low, actor_slots(w));
    f64 cut = INFINITY;
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        Relevance *relevance = &w->relevances[slot];
        relevance->priority = PRIORITY_NONE;
        relevance->on_screen &= !unwatched && w->identities[slot].alive;
        if (unwatched || !wanted || !w->identities[slot].alive ||
            !type_of(w, slot)->is.screen_ticks)
            continue;
        f64 key = relevance->player_distance + !relevance->on_screen * OFF_SCREEN_LAST;
        if (key < cut) members[count++] = (SortedSlot){key, slot};
        if (count < 2 * wanted) continue;
        sort_slots(members, count);
        count = wanted;
        cut = members[count - 1].key;
    }
    sort_slots(members, count);
    for (u32 i = 0; i < count && i < wanted; i++)
        w->relevances[members[i].slot].priority = i < high            ? PRIORITY_HIGH
                                                  : i - high < medium ? PRIORITY_MEDIUM
                                                                      : PRIORITY_LOW;
}

static void list_stragglers(void *world, u32 first, u32 end) {
    World *w = world;
    for (u32 i = first; i < end; i++) {
        u32 slot = w->lookers.items[i];
        const Order *order = &w->orders[slot];
        if (order->order != ORDER_FOLLOW || !w->identities[slot].alive) continue;
        const PathState *path_state = &w->path_states[slot];
        u32 every = type_of(w, slot)->is.upkeep_ticks;
        if (every && is_due(w, slot, every) && is_alive(w, path_state->other) &&
            spot_distance(&w->map, spot_of(w, slot), spot_of(w, slot_of(path_state->other))) >
                length(path_state->offset) + order->within)
            list_actor(w, slot, 0);
    }
}

u32 gar_stragglers(World *w) { return parallel_for_lookers(w, list_stragglers); }
