#include "population/spawners.h"

#include "core/random.h"
#include "core/world.h"
#include "population/on_screen.h"

bool gar_predicate_set(World *w, u32 index, const Predicate *predicate) {
    if (!index || index >= MAX_PREDICATES || predicate->count > MAX_BANDS) return false;
    w->predicates[index] = *predicate;
    return true;
}

static PredicateResult test_predicate(World *w, const Predicate *predicate, Spot place,
                                      bool unseen) {
    u8 verdict = VERDICT_OUT_OF_RANGE;
    f64 weight = 0;
    list_players(w);
    for (const DistanceBand *band = predicate->bands; band < predicate->bands + predicate->count;
         band++) {
        for (size_t i = 0; i < w->player_slots.count && band->weight > weight; i++) {
            f64 away2 = spot_distance2(&w->map, place, spot_of(w, w->player_slots.items[i]));
            if (away2 > square(band->most) || away2 < square(band->least)) continue;
            if (band->off_screen && !unseen &&
                gar_on_screen(w, place.at.x, place.at.y, place.z, w->settings.spawn_margin)) {
                verdict = VERDICT_ON_SCREEN;
                break;
            }
            if (band->in_sight && !player_has_line(w, w->player_slots.items[i], place))
                verdict = VERDICT_NO_LINE;
            else weight = band->weight;
        }
    }
    return (PredicateResult){weight > 0 ? VERDICT_PASSES : verdict, weight};
}

PredicateResult gar_predicate_verdict(World *w, u32 index, f64 x, f64 y, f64 z) {
    if (!index) return (PredicateResult){VERDICT_PASSES, 1};
    if (index >= MAX_PREDICATES || !is_sane_vec(vec(x, y)))
        return (PredicateResult){VERDICT_OUT_OF_RANGE, 0};
    return test_predicate(w, &w->predicates[index], spot_given(w, x, y, z), false);
}

bool gar_spawner_add(World *w, f64 x, f64 y, f64 z, u32 kind, u32 most, u32 predicate,
                     bool enabled) {
    u32 *used = &w->used[TABLE_SPAWNERS];
    if (*used == MAX_SPAWNERS || !is_sane_vec(vec(x, y)) || predicate >= MAX_PREDICATES)
        return false;
    w->clock.spawner_random = random_mix(w->clock.seed);
    w->spawners[(*used)++] = (Spawner){.at = vec(x, y),
                                       .z = (f32)spot_given(w, x, y, z).z,
                                       .kind = kind,
                                       .most = most,
                                       .predicate = (u16)predicate,
                                       .enabled = enabled};
    return true;
}

bool gar_spawner_due(World *w, u32 row, u32 ticks, bool unseen) {
    if (row >= w->used[TABLE_SPAWNERS]) return false;
    Spawner *spawner = &w->spawners[row];
    if (!spawner->enabled || w->clock.tick < spawner->due_at || spawner->filled >= spawner->most)
        return false;
    spawner->evaluated = true;
    spawner->due_at = w->clock.tick + ticks;
    f64 weight = 1;
    if (spawner->predicate)
        weight = test_predicate(w, &w->predicates[spawner->predicate],
                                spot(spawner->at, spawner->z), unseen)
                     .weight;
    return weight > 0 && random_next(&w->clock.spawner_random) < weight;
}

u32 gar_spawners_due(World *w, u32 count, u32 room, u32 ticks, bool unseen) {
    u32 total = w->used[TABLE_SPAWNERS], *cursor = &w->clock.spawner_cursor;
    w->listed = 0;
    for (u32 i = 0; i < count && i < total && w->listed < room && w->listed < w->capacity; i++) {
        u32 row = *cursor % total;
        *cursor = row + 1;
        if (gar_spawner_due(w, row, ticks, unseen)) list_actor(w, row, 0);
    }
    return w->listed;
}
