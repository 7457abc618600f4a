#include "combat/line_of_attack.h"

#include "map/line_of_sight.h"

static bool reaches_from(const World *w, u32 slot, f64 z, Spot mark) {
    return line_clear(&w->map, w->bodies[slot].at, z, mark.at, mark.z, STOPS_SHOTS);
}

bool has_line_of_attack(const World *w, u32 slot, u32 other) {
    const WeaponTuning *weapon = &weapon_of(w, slot)->is;
    const Body *body = &w->bodies[slot], *theirs = &w->bodies[other];
    if (weapon->kind == WEAPON_MELEE && fabs(body->z - theirs->z) > weapon->reach) return false;
    Spot mark = spot(theirs->at, chest_height(w, other));
    return reaches_from(w, slot, chest_height(w, slot), mark) ||
           (weapon->kind == WEAPON_RANGED && !is_flat(&w->map) &&
            reaches_from(w, slot, eye_z(w, slot), mark));
}

f64 muzzle_height(const World *w, u32 slot, Spot mark) {
    f64 chest = chest_height(w, slot);
    if (is_flat(&w->map) || reaches_from(w, slot, chest, mark)) return chest;
    return reaches_from(w, slot, eye_z(w, slot), mark) ? eye_z(w, slot) : chest;
}

bool sees_target_from(const World *w, u32 slot, Spot place) {
    const Map *map = &w->map;
    const Targeting *targeting = &w->targeting[slot];
    u32 other = slot_of(targeting->target);
    return line_clear(map, place.at,
                      spot_ground(map, place) + type_of(w, slot)->is.eye * stature_share(w, slot),
                      targeting->last_known_position,
                      spot_ground(map, last_known(targeting)) +
                          type_of(w, other)->is.eye * stature_share(w, other),
                      STOPS_SIGHT);
}

bool gar_sees_target_from(World *w, Handle actor, f64 x, f64 y, f64 z) {
    return is_alive(w, actor) && is_alive(w, w->targeting[slot_of(actor)].target) &&
           is_sane_vec(vec(x, y)) &&
           sees_target_from(w, slot_of(actor), spot_for(w, slot_of(actor), x, y, z));
}
