#include "combat/dodging.h"

#include "core/neighbours.h"
#include "core/world.h"
#include "map/collision.h"
#include "map/line_of_sight.h"
#include "map/stature.h"
#include "movement/hit_reaction.h"
#include "perception/stimuli.h"

static f64 room_toward(const World *w, u32 slot, Vec way, f64 wanted) {
    Collider collider = {.radius = type_of(w, slot)->is.radius,
                         .barriers = CELL_SOLID | CELL_EDGE | CELL_HARMFUL};
    Spot from = spot_of(w, slot);
    return dot(sub(collision_slide(&w->map, from, scale(way, wanted), &collider).at, from.at), way);
}

static bool is_shooter(const World *w, u32 slot) {
    return weapon_of(w, slot)->is.kind == WEAPON_RANGED &&
           !(w->bodies[slot].travelling && w->targeting[slot].style != STYLE_CHARGE &&
             !w->orders[slot].footwork);
}

static void start_dodge(World *w, u32 slot, Vec from, f64 z, Vec way, f64 width) {
    const TypeTuning *is = &type_of(w, slot)->is;
    Fighter *fighter = &w->fighters[slot];
    if (!(is->dodge_weight > 0) || !is_engaged(w, slot) || w->targeting[slot].hit_reaction ||
        (fighter->dodge_until && w->clock.tick < fighter->dodge_until + is->dodge_rest_ticks))
        return;
    if (is_using_cover(w, slot)) return; // it ducks instead
    if (is_shooter(w, slot) ? is->dodges_shooting == DODGING_NEVER : !is->dodges_closing) return;
    if (!line_clear(&w->map, from, z, w->bodies[slot].at, eye_z(w, slot), STOPS_SHOTS)) return;
    f64 off = cross(way, sub(w->bodies[slot].at, from));
    bool rightward = fabs(off) > is->radius / 4 ? off > 0 : (slot + w->clock.tick) % 2;
    Vec aside = scale(right_of(way), rightward ? 1 : -1);
    // Beside a wall or an edge, the NPC dodges the other way, across the line of fire.
    f64 wanted = min(width, is->dodge_room) + is->dodge_room,
        room = room_toward(w, slot, aside, wanted);
    if (room < wanted - fabs(off) - 1e-3 &&
        room_toward(w, slot, scale(aside, -1), wanted + fabs(off)) - 2 * fabs(off) > room)
        aside = scale(aside, -1);
    fighter->dodge_x = (f32)aside.x;
    fighter->dodge_y = (f32)aside.y;
    fighter->dodge_from = w->clock.tick + is->dodge_delay_ticks;
    fighter->dodge_until = fighter->dodge_from + is->dodge_ticks;
    w->orders[slot].footwork |= FOOTWORK_DODGING;
}

void dodging_warn(World *w, u32 shooter, Vec from, f64 z, Vec to, f64 width) {
    Vec way = normalize_or(sub(to, from), vec(1, 0));
    neighbours_gather_along(w, from, to, width);
    for (size_t i = 0; i < w->gathered.count; i++) {
        u32 slot = w->gathered.items[i];
        if (relation_of(w, slot, shooter) == RELATION_HOSTILE &&
            dot(sub(w->bodies[slot].at, from), way) > 0)
            start_dodge(w, slot, from, z, way, width);
    }
}

bool dodging_holds_fire(const World *w, u32 slot) {
    return w->orders[slot].footwork & FOOTWORK_DODGING &&
           w->clock.tick >= w->fighters[slot].dodge_from &&
           type_of(w, slot)->is.dodges_shooting != DODGING_SHOOTS;
}

bool dodging_steer(World *w, u32 slot) {
    const Fighter *fighter = &w->fighters[slot];
    const TypeTuning *is = &type_of(w, slot)->is;
    Body *body = &w->bodies[slot];
    if (w->clock.tick >= fighter->dodge_until) {
        w->orders[slot].footwork &= (u8)~FOOTWORK_DODGING;
        w->orders[slot].next =
            w->orders[slot].order == ORDER_STAND || w->orders[slot].route == ROUTE_NONE
                ? body->at
                : w->orders[slot].next;
        return false;
    }
    if (w->clock.tick < fighter->dodge_from || fighter->technique) return false;
    if (w->acts[slot].ends_at && is->dodges_shooting != DODGING_SHOOTS) interrupt_attack(w, slot);
    f64 speed = is->speeds[GAIT_RUN];
    body->wish = clamp_length(
        along(body->wish, vec(fighter->dodge_x, fighter->dodge_y), is->dodge_weight * speed),
        speed);
    w->orders[slot].jostled = true;
    return true;
}
