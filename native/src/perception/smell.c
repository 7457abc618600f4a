#include "perception/smell.h"

#include "core/simd_query.h"
#include "core/world.h"
#include "map/air_path.h"
#include "map/line_of_sight.h"
#include "perception/acuity.h"
#include "perception/facts.h"
#include "perception/range.h"
#include "perception/stimuli.h"

static const f64 SQUARE = 2; // metres
enum { MAX_SQUARES = 256, SEVERAL_SIDES = MAX_SIDES + 1, MAX_SMELT = 8 };
enum { LAYER_SHIFT = 37 }; // squares
static const f64 NOSE_HEIGHT = 0.5;

static int squares_along(const World *w, int cells) {
    return min_int(floor_int(cells * w->map.cell / SQUARE) + 1, MAX_SQUARES);
}

// How squares share the rows of the table of scents.
typedef struct {
    int across, down, per_layer;
} Squares;

static Squares squares_of(const World *w) {
    int across = squares_along(w, w->map.width), down = squares_along(w, w->map.height);
    int per_layer = across * down;
    // Layers that must share rows are shifted, so that a mark replaces only one far from it.
    if (per_layer * w->map.layer_count > MAX_SCENTS) per_layer += LAYER_SHIFT * (across + 1);
    return (Squares){across, down, per_layer};
}

static u32 row_at(Squares all, int layer, int column, int row) {
    return (u32)(layer * all.per_layer + row % all.down * all.across + column % all.across) %
           MAX_SCENTS;
}

static bool leaves_scent(const World *w, u32 slot) {
    const Identity *identity = &w->identities[slot];
    const TypeTuning *is = &type_of(w, slot)->is;
    u16 nose = w->clock.nose_side;
    bool sought = nose == SEVERAL_SIDES ||
                  (nose && w->relations[nose - 1][identity->side] == RELATION_HOSTILE);
    return (is->player | sought) && is->scented && !identity->concealment &&
           identity->mode == MODE_GROUND;
}

void smell_leave_scents(World *w) {
    Squares squares = squares_of(w);
    for (u32 i = 0, end = (u32)w->lookers.count; i < end; i++) {
        u32 slot = w->lookers.items[i];
        if (w->clock.nose_side) prefetch(&w->bodies[looker_ahead(w, i, end)].at);
        if (!leaves_scent(w, slot)) continue;
        Vec at = sub(w->bodies[slot].at, w->map.origin);
        u32 row = row_at(squares, layer_of(w, slot)->layer, hash_bucket(at.x, SQUARE),
                         hash_bucket(at.y, SQUARE));
        if (row >= w->used[TABLE_SCENTS]) w->used[TABLE_SCENTS] = row + 1;
        w->scents[row] = (Scent){w->identities[slot].handle, (f32)at.x, (f32)at.y,
                                 w->bodies[slot].z, w->clock.tick};
    }
}

void smell_erase_trail(World *w, Handle actor) {
    for (u32 row = 0; row < w->used[TABLE_SCENTS]; row++) {
        if (w->scents[row].who == actor) w->scents[row] = (Scent){0};
    }
}

static f64 freshness(const World *w, const Scent *scent) {
    if (!is_alive(w, scent->who) || w->identities[slot_of(scent->who)].concealment) return 0;
    return 1 -
           (w->clock.tick - scent->laid_at) / max(w->settings.scent_ticks * w->weather.smell, 1e-6);
}

static Spot scent_position(const World *w, const Scent *scent) {
    return spot(add(w->map.origin, vec(scent->x, scent->y)), scent->z);
}

u32 gar_scents(const World *w, f64 x0, f64 y0, f64 x1, f64 y1, f64 *out, u32 most) {
    u32 count = 0;
    for (u32 row = 0; row < w->used[TABLE_SCENTS] && count < most; row++) {
        Vec at = scent_position(w, &w->scents[row]).at;
        if (!(at.x >= x0 && at.x <= x1 && at.y >= y0 && at.y <= y1)) continue;
        f64 fresh = freshness(w, &w->scents[row]);
        if (fresh > 0)
            *out++ = at.x, *out++ = at.y, *out++ = fresh, *out++ = w->scents[row].z, count++;
    }
    return count;
}

// `nose` is a search from the NPC. Smell passes shut doors freely.
static bool scent_reaches(World *w, AirSearch *nose, Spot source, f64 range) {
    const Map *map = &w->map;
    Spot own = nose->source;
    return range2_between(map, own, source) <= range * range &&
           (line_clear(map, own.at, own.z + NOSE_HEIGHT, source.at,
                       spot_ground(map, source) + NOSE_HEIGHT, STOPS_SHOTS) ||
            air_reaches(w, nose, source, range));
}

static void smell(World *w, u32 slot, Handle who, u8 awareness, enum Stimulus stimulus, Spot at) {
    const Fact *fact = facts_learn(w, slot, who, SENSE_SMELL, awareness, at);
    if (fact) notice_presence(w, slot, stimulus, fact, at);
}

static bool smell_bodies(World *w, const Neighbour *self, AirSearch *nose, f64 range) {
    const u8 *relations = w->relations[self->side];
    int smelt = 0;
    FOR_WITHIN(near, &w->spatial_hash, neighbour_position(self), range) {
        if (relations[near->side] != RELATION_HOSTILE || smelt == MAX_SMELT) continue;
        Spot at = spot_of(w, near->slot);
        if (!type_of(w, near->slot)->is.scented || w->identities[near->slot].concealment ||
            is_unconscious(w, near->slot))
            continue;
        if (!scent_reaches(w, nose, at, range)) continue;
        smell(w, self->slot, w->identities[near->slot].handle, AWARENESS_STRONG, STIMULUS_SMELL,
              at);
        smelt++;
    }
    return smelt;
}

// The freshest mark of an enemy on one layer that the NPC smells, if it is fresher than `since`.
static const Scent *freshest_mark(World *w, const Neighbour *self, AirSearch *nose, f64 range,
                                  int layer, u32 since) {
    const Scent *freshest = NULL;
    int left = hash_bucket(self->x - range, SQUARE), top = hash_bucket(self->y - range, SQUARE);
    int right = min_int(hash_bucket(self->x + range, SQUARE), left + MAX_SQUARES);
    int bottom = min_int(hash_bucket(self->y + range, SQUARE), top + MAX_SQUARES);
    Squares squares = squares_of(w);
    for (int y = top; y <= bottom; y++) {
        for (int x = left; x <= right; x++) {
            const Scent *scent = &w->scents[row_at(squares, layer, x, y)];
            if (scent->laid_at <= since || freshness(w, scent) <= 0) continue;
            if (relation_of(w, self->slot, slot_of(scent->who)) != RELATION_HOSTILE) continue;
            if (scent_reaches(w, nose, scent_position(w, scent), range))
                freshest = scent, since = scent->laid_at;
        }
    }
    return freshest;
}

// The NPC notices only a mark fresher than any that it has found. That leads it along the trail.
static void smell_trail(World *w, const Neighbour *self, AirSearch *nose, f64 range) {
    Attention *attention = &w->attentions[self->slot];
    const Scent *freshest = NULL;
    for (int layer = 0; layer < w->map.layer_count; layer++) {
        u32 since = freshest ? freshest->laid_at : attention->trail_at;
        const Scent *mark = freshest_mark(w, self, nose, range, layer, since);
        if (mark) freshest = mark;
    }
    if (!freshest) return;
    // An old mark must not replace a newer position from another sense.
    const Fact *fact = fact_about(w, self->slot, freshest->who);
    if (fact && fact->sense != SENSE_SMELL && fact->sensed_at >= freshest->laid_at) return;
    smell(w, self->slot, freshest->who, AWARENESS_WEAK, STIMULUS_TRAIL,
          scent_position(w, freshest));
    if (attention->noticed_at == w->clock.tick) attention->trail_at = freshest->laid_at;
}

void smell_sniff(World *w, const Neighbour *self) {
    const TypeTuning *is = &type_of(w, self->slot)->is;
    u16 *nose_side = &w->clock.nose_side;
    *nose_side = *nose_side && *nose_side != self->side + 1 ? SEVERAL_SIDES : (u16)(self->side + 1);
    if (is_engaged(w, self->slot)) return;
    f64 acuity = acuity_of(w, self->slot).smell,
        range = min(is->smell_range * acuity, MAX_SEARCH_RADIUS);
    // Weather fades a trail sooner, but does not shorten the range, or the NPC could not reach the
    // next mark.
    f64 trail_range = acuity > 0 ? is->trail_range : 0;
    AirSearch nose = air_search(spot_of(w, self->slot), 0, 1);
    if (range > 0 && smell_bodies(w, self, &nose, range))
        w->attentions[self->slot].trail_at = w->clock.tick;
    else if (trail_range > 0) smell_trail(w, self, &nose, trail_range);
}
