#include "movement/aim.h"

#include "core/angle.h"
#include "core/parallel.h"
#include "core/world.h"
#include "perception/facts.h"

// The NPC does not turn toward a last known position nearer than this, in metres.
static const f64 MIN_LOOK_DISTANCE = 1;

// Returns false if there is nothing in particular to look at.
static bool aim_direction(World *w, u32 slot, Vec *way) {
    Targeting *targeting = &w->targeting[slot];
    const Body *body = &w->bodies[slot];
    if (targeting->aim && w->clock.tick >= targeting->aim_until) targeting->aim = AIM_NONE;
    Vec toward;
    switch (targeting->aim) {
    case AIM_DIRECTION: toward = targeting->aim_at; break;
    case AIM_POINT: toward = sub(targeting->aim_at, body->at); break;
    default:
        toward = sub(targeting->last_known_position, body->at);
        if (!targeting->target) return false;
        // While it chases an unseen target, the NPC looks where it is going.
        if (!targeting->tracking &&
            (body->travelling || dot(toward, toward) < square(MIN_LOOK_DISTANCE))) {
            return false;
        }
    }
    *way = normalize_or(toward, body->look);
    return true;
}

// An NPC with forced attention watches that actor for as long as it is in sight.
static bool attention_direction(World *w, u32 slot, Vec *way) {
    if (w->targeting[slot].target || !w->minds[slot].attending) return false;
    const Fact *fact = fact_about(w, slot, w->attentions[slot].attends);
    if (!fact || !fact->visible) return false;
    *way = normalize_or(sub(w->bodies[slot_of(fact->who)].at, w->bodies[slot].at), *way);
    return true;
}

static void turn_heads(void *world, u32 first, u32 end) {
    World *w = world;
    for (u32 slot = first; slot < end; slot++) {
        if (!w->identities[slot].alive) continue;
        Body *body = &w->bodies[slot];
        const Targeting *targeting = &w->targeting[slot];
        const ActorType *type = type_of(w, slot);
        Vec way = body->heading;
        if (attention_direction(w, slot, &way) || aim_direction(w, slot, &way)) {
            const Order *order = &w->orders[slot];
            bool free_to_turn = (!body->travelling || order->aimed || order->footwork) &&
                                !(order->footwork & FOOTWORK_COMMITTED) && !targeting->hit_reaction;
            if (free_to_turn && !(targeting->aim && targeting->glance)) {
                body->heading = angle_turn(body->heading, way, type->turn);
            }
            way = angle_turn(body->heading, way, type->look_limit);
        }
        if (same(body->look, way)) continue;
        body->look = angle_turn(body->look, way, type->look_turn);
        body->look = angle_turn(body->heading, body->look, type->look_limit);
    }
}

void gar_update_aim(World *w) { parallel_for(w, turn_heads, w, actor_slots(w), SLOTS_PER_STRIPE); }
