#include "population/attachment.h"

#include "core/world.h"
#include "map/collision.h"
#include "movement/placing.h"
#include "navigation/paths.h"
#include "perception/facts.h"
#include "perception/stimuli.h"

// In metres: how far ahead a shield is held, how high a load is, and how far aside one is set down.
static const f64 SHIELD_DISTANCE = 0.45, CARRY_HEIGHT = 1, DROP_DISTANCE = 0.8;

static void follow(World *w, u32 slot, u32 driver) {
    Body *body = &w->bodies[slot];
    const Body *lead = &w->bodies[driver];
    u8 bond = w->attachments[driver].bond;
    Collider collider = {.radius = type_of(w, driver)->is.radius / 2, .barriers = CELL_SOLID};
    Vec at = bond == BOND_SHIELDED
                 ? collision_slide(&w->map, spot_of(w, driver),
                                   scale(lead->heading, SHIELD_DISTANCE), &collider)
                       .at
                 : lead->at;
    w->longest_stride = max(w->longest_stride, distance(at, body->at));
    body->at = at;
    body->z = lead->z + (bond == BOND_CARRYING ? (f32)CARRY_HEIGHT : 0);
    body->velocity = lead->velocity;
    body->heading = lead->heading;
    body->gait = lead->gait;
}

bool gar_attach(World *w, Handle driver, Handle other, u8 bond) {
    if (bond != BOND_RIDING && bond != BOND_CARRYING && bond != BOND_SHIELDED) return false;
    if (!is_alive(w, driver) || driver == other ||
        !(bond == BOND_RIDING ? is_alive : is_present)(w, other))
        return false;
    u32 slot = slot_of(driver), load = slot_of(other);
    if (w->attachments[slot].bond || w->attachments[load].bond) return false;
    if (w->identities[slot].mode != MODE_GROUND || w->identities[load].mode != MODE_GROUND)
        return false;
    if (type_of(w, slot)->is.fixed || type_of(w, load)->is.fixed) return false;
    if (w->clock.posed) w->poses[load].lift = 0;
    w->attachments[slot] = (Attachment){other, bond};
    w->attachments[load] = (Attachment){driver, bond == BOND_RIDING ? BOND_RIDDEN : BOND_BORNE};
    w->identities[load].mode = MODE_ATTACHED;
    w->bodies[load].travelling = w->bodies[load].placed = false;
    w->bodies[load].wish = vec(0, 0);
    if (bond == BOND_RIDING) w->orders[slot].speed_type = w->identities[load].type;
    w->orders[slot].route = ROUTE_NONE;
    w->clock.bonds_made = 1;
    follow(w, load, slot);
    hash_invalidate(&w->spatial_hash);
    return true;
}

bool gar_detach(World *w, Handle actor) {
    if (!is_present(w, actor) || !w->attachments[slot_of(actor)].bond) return false;
    u32 slot = slot_of(actor);
    w->attachments[slot] = (Attachment){0};
    w->orders[slot].speed_type = w->identities[slot].type;
    if (w->identities[slot].mode != MODE_ATTACHED) return true;
    Body *body = &w->bodies[slot];
    Collider collider = path_collider(type_of(w, slot)->is.radius);
    Spot place = spot_meant(&w->map, body->at, body->z, NAN);
    path_nearest_free(w, place, collider.radius, &place);
    body->at = place.at;
    place =
        collision_slide(&w->map, place, scale(right_of(body->heading), DROP_DISTANCE), &collider);
    gar_place(w, actor, place.at.x, place.at.y, place.z, NAN, 0, 0, false);
    return true;
}

static bool is_on_foot_or_leaping(const World *w, u32 slot) {
    u8 mode = w->identities[slot].mode;
    return mode == MODE_GROUND || (mode == MODE_LINK && w->path_states[slot].leaping);
}

static bool attachment_is_valid(const World *w, u32 slot, Handle other) {
    u32 driver = slot_of(other);
    return is_alive(w, other) && w->attachments[driver].partner == w->identities[slot].handle &&
           w->identities[slot].mode == MODE_ATTACHED && is_on_foot_or_leaping(w, driver) &&
           w->targeting[driver].hit_reaction < HIT_REACTION_DOWN &&
           (w->attachments[slot].bond == BOND_BORNE ||
            w->targeting[slot].hit_reaction < HIT_REACTION_DOWN);
}

// Tells a mount of its rider's target, or a rider of its mount's.
static void share_target(World *w, u32 slot, u32 other) {
    const Targeting *theirs = &w->targeting[other];
    if (type_of(w, slot)->is.observers & OBSERVER_MOUNTED && theirs->tracking &&
        !is_engaged(w, slot))
        facts_tell(w, slot, theirs->target, last_known(theirs), LEARNT_TOLD,
                   w->identities[other].handle);
}

u32 gar_update_attachments(World *w) {
    w->listed = 0;
    for (u32 slot = 0; w->clock.bonds_made && slot < actor_slots(w); slot++) {
        const Attachment *own = &w->attachments[slot];
        if ((own->bond != BOND_RIDDEN && own->bond != BOND_BORNE) || !w->identities[slot].handle)
            continue;
        if (!attachment_is_valid(w, slot, own->partner)) {
            list_actor(w, slot, 0);
            continue;
        }
        follow(w, slot, slot_of(own->partner));
        if (own->bond != BOND_RIDDEN || !is_due(w, slot, w->settings.friend_ticks)) continue;
        share_target(w, slot, slot_of(own->partner));
        share_target(w, slot_of(own->partner), slot);
    }
    return w->listed;
}
