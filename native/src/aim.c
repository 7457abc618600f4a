#include "aim.h"

#include "angle.h"
#include "facts.h"
#include "world.h"

// Nearer than this, in metres, a place that it only remembers gives no direction worth turning to.
static const f64 UNDERFOOT = 1;

// Returns false if there is nothing in particular to look at.
static bool wanted_way(World *w, u32 slot, Vec *way) {
    Focus *focus = &w->focuses[slot];
    const Body *body = &w->bodies[slot];
    if (focus->aim && w->clock.tick >= focus->aim_until) focus->aim = AIM_NONE;
    Vec toward;
    switch (focus->aim) {
    case AIM_DIRECTION: toward = focus->aim_at; break;
    case AIM_POINT: toward = sub(focus->aim_at, body->at); break;
    default:
        toward = sub(focus->quarry, body->at);
        if (!focus->target) return false;
        // On the trail of one that it has lost, it looks where it is going.
        if (!focus->tracking && (body->travelling || dot(toward, toward) < square(UNDERFOOT))) {
            return false;
        }
    }
    *way = unit_or(toward, body->look);
    return true;
}

// One who attends to another watches it for as long as it is in sight.
static bool attended_way(World *w, u32 slot, Vec *way) {
    if (w->focuses[slot].target || !w->minds[slot].attending) return false;
    const Fact *fact = fact_about(w, slot, w->heeds[slot].attends);
    if (!fact || !fact->visible) return false;
    *way = unit_or(sub(w->bodies[slot_of(fact->who)].at, w->bodies[slot].at), *way);
    return true;
}

static void turn_heads(void *world, u32 first, u32 end) {
    World *w = world;
    for (u32 slot = first; slot < end; slot++) {
        if (!w->identities[slot].alive) continue;
        Body *body = &w->bodies[slot];
        const Focus *focus = &w->focuses[slot];
        const ActorType *type = type_of(w, slot);
        Vec way = body->heading;
        if (attended_way(w, slot, &way) || wanted_way(w, slot, &way)) {
            const Order *order = &w->orders[slot];
            bool free_to_turn = (!body->travelling || order->aimed || order->footwork) &&
                                !(order->footwork & FOOTWORK_COMMITTED) && !focus->reel;
            if (free_to_turn && !(focus->aim && focus->glance)) {
                body->heading = angle_turn(body->heading, way, type->turn);
            }
            way = angle_turn(body->heading, way, type->look_limit);
        }
        if (same(body->look, way)) continue;
        body->look = angle_turn(body->look, way, type->look_turn);
        body->look = angle_turn(body->heading, body->look, type->look_limit);
    }
}

void gar_turn_heads(World *w) { share_out(w, turn_heads, w, actor_slots(w), SLOTS_IN_A_SHARE); }
