#include "combat/catalysts.h"

#include "core/parallel.h"
#include "core/world.h"
#include "map/line_of_sight.h"
#include "map/stature.h"
#include "perception/facts.h"

// The search for fire looks at most this many cells to each side.
enum { MAX_FIRE_CELLS = 12 };
// Metres. On a map of smaller cells, it looks only at cells that are this far apart.
static const f64 FIRE_SPACING = 0.5;

static bool sees_fire(const World *w, u32 slot) {
    const Map *map = &w->map;
    const Body *body = &w->bodies[slot];
    const TypeTuning *is = &type_of(w, slot)->is;
    int step = max_int(floor_int(FIRE_SPACING * map->per_metre), 1);
    Cell own = cell_of(scale(map_local(map, body->at), 1.0 / step));
    int reach = (int)clamp(is->fire_range * map->per_metre / step, 1, MAX_FIRE_CELLS);
    for (int y = own.y - reach; map->has_harm && y <= own.y + reach; y++) {
        for (int x = own.x - reach; x <= own.x + reach; x++) {
            Spot fire = spot(map_metres(map, vec(x * step + 0.5, y * step + 0.5)), body->z);
            if (!(spot_flags(map, fire) & CELL_HARMFUL)) continue;
            if (distance(fire.at, body->at) <= is->fire_range &&
                line_clear(map, body->at, eye_z(w, slot), fire.at, spot_ground(map, fire) + is->eye,
                           STOPS_SIGHT))
                return true;
        }
    }
    return false;
}

static bool sees_beast(const World *w, u32 slot) {
    for (const Fact *fact = facts_of(w, slot); fact < facts_of(w, slot) + w->minds[slot].enemies;
         fact++) {
        if (fact->visible && is_alive(w, fact->who) &&
            type_of(w, slot_of(fact->who))->is.rank == RANK_BEAST &&
            distance(w->bodies[slot].at, fact_position(w, fact)) <=
                type_of(w, slot)->is.beast_range)
            return true;
    }
    return false;
}

static void list_catalysts(void *world, u32 first, u32 end) {
    World *w = world;
    for (u32 i = first; i < end; i++) {
        u32 slot = w->lookers.items[i], minded = w->combat_stats[slot].catalysts,
            every = type_of(w, slot)->is.catalyst_ticks;
        if (!minded || !every || !is_due(w, slot, every) || !w->identities[slot].alive) continue;
        if (minded & CATALYST_FIRE && sees_fire(w, slot)) list_actor(w, slot, CATALYST_FIRE);
        else if (minded & CATALYST_BEASTS && sees_beast(w, slot))
            list_actor(w, slot, CATALYST_BEASTS);
    }
}

u32 gar_catalysts_met(World *w) { return parallel_for_lookers(w, list_catalysts); }
