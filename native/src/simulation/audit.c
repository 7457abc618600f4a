#include "simulation/audit.h"

#include "core/world.h"
#include "map/ray.h"
#include "perception/facts.h"

void gar_audit_begin(World *w) {
    w->footprints.count = 0;
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        bool walks = w->identities[slot].mode == MODE_GROUND;
        LIST_PUSH(w, w->footprints,
                  (Footprint){w->identities[slot].handle, spot_of(w, slot), walks});
    }
}

// Sliding round a corner can leave a chord that clips it, so only a squeeze between two solid
// cells, a step across the whole of one, or a step through a floor, counts.
static bool went_through_wall(const Map *map, Spot from, Spot to) {
    const Map *layer = spot_layer(map, from);
    Cell a = map_cell(map, from.at), b = map_cell(map, to.at), down = {a.x, b.y},
         across = {b.x, a.y};
    if (!on_same_floor(map, from, to)) return true;
    if (abs(a.x - b.x) == 1 && abs(a.y - b.y) == 1) {
        return map_flags(map_next_layer(layer, a, down), down) &
               map_flags(map_next_layer(layer, a, across), across) & CELL_SOLID;
    }
    if (a.x != b.x && a.y != b.y) return false;
    Ray ray = ray_start(map_local(map, from.at), map_local(map, to.at));
    for (Cell before = a; ray_advance(&ray); before = ray.cell) {
        layer = map_next_layer(layer, before, ray.cell);
        if (map_flags(layer, ray.cell) & CELL_SOLID) return true;
    }
    return false;
}

// NULL for an actor that did not exist when the tick began.
static const Footprint *footprint_of(const World *w, Handle actor) {
    u32 slot = slot_of(actor);
    bool was_there = slot < w->footprints.count && w->footprints.items[slot].actor == actor;
    return was_there ? &w->footprints.items[slot] : NULL;
}

static int fault_of(World *w, u32 slot) {
    const Identity *identity = &w->identities[slot];
    const Body *body = &w->bodies[slot];
    const Mind *mind = &w->minds[slot];
    if (!is_sane_vec(body->at) || !is_sane_vec(body->velocity) || !is_sane_vec(body->heading) ||
        !is_sane_vec(body->look) || !is_sane(body->z)) {
        return FAULT_NOT_A_NUMBER;
    }
    bool free_standing = identity->mode != MODE_LINK && identity->mode != MODE_ATTACHED &&
                         identity->mode != MODE_FLYING;
    const Map *layer = map_layer_under(&w->map, body->at, body->z);
    if (identity->mode == MODE_GROUND) layer = layer_of(w, slot);
    if (free_standing && map_flags(layer, map_cell(layer, body->at)) & CELL_SOLID) {
        return FAULT_INSIDE_A_WALL;
    }
    if (identity->mode == MODE_GROUND && body->z != (f32)map_ground(layer, body->at)) {
        return FAULT_OFF_THE_GROUND;
    }
    if (identity->alive != (mind->health > 0)) return FAULT_ALIVE_WITHOUT_HEALTH;
    Handle target = w->targeting[slot].target;
    if (target && !is_present(w, target)) return FAULT_STALE_TARGET;
    const Targeting *targeting = &w->targeting[slot];
    if (targeting->role && !identity->alive) return FAULT_TURN_KEPT_BY_THE_DEAD;
    if (targeting->hit_reaction && !w->acts[slot].ends_at) return FAULT_REELING_FOR_EVER;
    if (targeting->role >= ROLE_WAITING && w->acts[slot].blow_at)
        return FAULT_ATTACKING_OUT_OF_TURN;
    // A fact about a removed corpse stays until the NPC next tidies its facts.
    for (int i = 0; i < mind->enemies && is_due(w, slot, w->settings.friend_ticks); i++) {
        Handle who = facts_of(w, slot)[i].who;
        if (!is_present(w, who) && !footprint_of(w, who)) return FAULT_STALE_FACT;
        if (is_present(w, who) && w->identities[slot_of(who)].concealment)
            return FAULT_KNOWS_THE_HIDDEN;
    }
    const Footprint *footprint = footprint_of(w, identity->handle);
    if (footprint && footprint->walks && identity->mode == MODE_GROUND &&
        went_through_wall(&w->map, footprint->spot, spot_of(w, slot))) {
        return FAULT_THROUGH_A_WALL;
    }
    return FAULTS;
}

u32 gar_audit(World *w) {
    w->listed = 0;
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        int fault = w->identities[slot].handle ? fault_of(w, slot) : FAULTS;
        if (fault != FAULTS) list_actor(w, slot, (u32)fault);
    }
    return w->listed;
}

u32 gar_count_engaged(const World *w) {
    u32 count = 0;
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        count += w->identities[slot].alive && w->targeting[slot].target;
    }
    return count;
}
