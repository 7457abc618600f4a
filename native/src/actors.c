#include "actors.h"

#include <string.h>

#include "angle.h"
#include "arms.h"
#include "facts.h"
#include "groups.h"
#include "orders.h"
#include "random.h"
#include "reeling.h"
#include "world.h"

static bool is_standing_room(const World *w, Vec at) {
    return is_sane_vec(at) && !(map_flags(&w->map, map_cell(&w->map, at)) & CELL_SOLID);
}

Handle gar_spawn(World *w, u32 type, u8 side, f64 x, f64 y, f64 heading, const char *name) {
    Vec at = vec(x, y);
    if (type >= MAX_TYPES || !w->types[type].cells || !is_standing_room(w, at)) return 0;
    u32 slot = w->first_free;
    while (slot < actor_slots(w) && w->identities[slot].handle) slot++;
    if (slot == w->capacity) return 0;
    w->first_free = slot + 1;
    if (slot == actor_slots(w)) w->used[TABLE_ACTORS]++;

    u64 id = ++w->clock.last_actor_id;
    Handle handle = id << SLOT_BITS | slot;
    Vec facing = angle_vector(heading);
    w->identities[slot] =
        (Identity){.handle = handle, .type = (u16)type, .side = side, .alive = true};
    request_sense(w, slot);
    w->bodies[slot] = (Body){.at = at,
                             .heading = facing,
                             .look = facing,
                             .z = (f32)map_ground(&w->map, at),
                             .gait = GAIT_WALK};
    w->orders[slot] = (Order){.goal = at,
                              .next = at,
                              .asked_gait = GAIT_AUTO,
                              .forced_gait = GAIT_AUTO,
                              .haste = UNHASTENED,
                              .speed_type = (u16)type};
    w->attachments[slot] = (Attachment){0};
    w->relevances[slot] = (Relevance){.seen_at = w->clock.tick};
    w->players_listed &= !w->types[type].is.player;
    w->path_states[slot] = (PathState){0};
    w->targeting[slot] = (Targeting){0};
    w->acts[slot] = (Act){.action_tick = w->clock.tick};
    w->signals[slot] = (Signal){0};
    const TypeTuning *is = &w->types[type].is;
    w->minds[slot] = (Mind){.health = (f32)is->health};
    w->attentions[slot] = (Attention){0};
    w->combat_stats[slot] = (CombatStats){
        .morale = (f32)is->morale, .damage = 1, .harm = 1, .interval = 1, .visibility = 1};
    weapons_give_starting(w, slot);
    w->histories[slot] = (History){.random = random_mix(random_mix(w->clock.seed) + id)};
    w->clock.most_visible = (f32)max(w->clock.most_visible, is->visibility);
    w->clock.keenest_ear = (f32)max(w->clock.keenest_ear, is->keenness);
    w->labels[slot] = (Label){.level = 1};
    strncpy(w->labels[slot].name.text, name, NAME_BYTES - 1);
    grid_add_newcomer(w, slot);
    event_emit(w, EVENT_SPAWNED, handle, 0, 0);
    return handle;
}

bool gar_remove(World *w, Handle actor) {
    if (!is_present(w, actor)) return false;
    u32 slot = slot_of(actor);
    event_emit(w, EVENT_REMOVED, actor, 0, 0);
    facts_forget_all(w, slot);
    if (w->identities[slot].alive) grid_invalidate(&w->grid);
    w->clock.circles_dirty |= w->targeting[slot].role == ROLE_TURN;
    w->targeting[slot] = (Targeting){0};
    gar_group_remove_member(w, actor);
    w->players_listed &= !type_of(w, slot)->is.player;
    w->identities[slot] = (Identity){.side = w->identities[slot].side};
    if (slot < w->first_free) w->first_free = slot;
    return true;
}

void actor_break_trail(World *w, u32 slot) {
    if (slot < w->footprints.count) w->footprints.items[slot].walks = false;
}

bool gar_place(World *w, Handle actor, f64 x, f64 y, f64 heading, f64 vx, f64 vy, bool placed) {
    Vec at = vec(x, y), velocity = vec(vx, vy);
    if (!is_present(w, actor) || !is_standing_room(w, at) || !is_sane_vec(velocity)) return false;
    u32 slot = slot_of(actor);
    Body *body = &w->bodies[slot];
    body->at = w->orders[slot].next = at;
    actor_break_trail(w, slot);
    body->z = (f32)map_ground(&w->map, at);
    body->velocity = at_most(velocity, FASTEST);
    body->wish = vec(0, 0);
    body->placed = placed;
    if (is_sane(heading)) body->heading = body->look = angle_vector(heading);
    if (w->identities[slot].mode != MODE_GROUND) gar_act(w, actor, ACTION_IDLE, 0, false);
    w->identities[slot].mode = MODE_GROUND;
    hit_reaction_land(w, slot);
    w->orders[slot].route = ROUTE_NONE;
    grid_add_newcomer(w, slot);
    wake(w, slot, WAKE_DISPLACED);
    return true;
}

bool gar_set_side(World *w, Handle actor, u8 side) {
    if (!is_present(w, actor)) return false;
    w->identities[slot_of(actor)].side = side;
    w->orders[slot_of(actor)].route = ROUTE_NONE; // other links may be open to it now
    grid_invalidate(&w->grid);
    return true;
}

void actor_set_health(World *w, u32 slot, f64 health) {
    w->minds[slot].health = (f32)clamp(health, 0, 1e9);
    if (w->minds[slot].health <= 0) LIST_PUSH(w, w->dying, w->identities[slot].handle);
}

bool gar_set_health(World *w, Handle actor, f64 health) {
    if (!is_present(w, actor) || !is_sane(health)) return false;
    u32 slot = slot_of(actor);
    w->histories[slot].hurt_by = 0;
    actor_set_health(w, slot, health);
    if (w->minds[slot].health > 0 && !w->identities[slot].alive) {
        w->identities[slot].alive = true;
        w->histories[slot].examined = false;
        w->combat_stats[slot].morale = (f32)type_of(w, slot)->is.morale;
        weapons_give_starting(w, slot);
        grid_invalidate(&w->grid);
        actor_act(w, slot, ACTION_IDLE, 0);
        order_stand(w, slot);
    }
    return true;
}

void actor_act(World *w, u32 slot, u16 action, u32 ticks) {
    Act *act = &w->acts[slot];
    if (act->ends_at) w->fighters[slot].technique = 0;
    *act = (Act){
        .action = action, .action_tick = w->clock.tick, .action_ticks = ticks, .step = act->step};
    w->bodies[slot].held_until = 0;
    w->orders[slot].footwork &= FOOTWORK_DODGING;
}

bool gar_act(World *w, Handle actor, u16 action, u32 ticks, bool hold) {
    if (!is_alive(w, actor) || w->targeting[slot_of(actor)].hit_reaction) return false;
    u32 slot = slot_of(actor);
    actor_act(w, slot, action, ticks);
    if (hold) {
        w->bodies[slot].held_until = w->clock.tick + ticks;
        w->bodies[slot].wish = vec(0, 0);
    }
    return true;
}

f64 gar_random(World *w, Handle actor) {
    return is_present(w, actor) ? random_next(&w->histories[slot_of(actor)].random) : 0;
}

f64 gar_random_from(u64 *stream) { return random_next(stream); }

bool gar_is_vacant(World *w, f64 x, f64 y, f64 radius) {
    bool on_map = map_holds(&w->map, map_cell(&w->map, vec(x, y)));
    return on_map && radius >= 0 && radius <= FARTHEST_SEARCH &&
           !grid_anyone_touches(w, vec(x, y), radius);
}

bool gar_has_room(World *w, f64 x, f64 y, f64 radius) {
    Vec at = vec(x, y);
    Collider collider = {.radius = radius, .barriers = CELL_SOLID | CELL_BARRED};
    if (!is_sane_vec(at) || !(radius > 0) || body_cells(&w->map, radius) > MAX_BODY_CELLS) {
        return false;
    }
    return walls_walk_cost(&w->map, at, at, &collider) >= 0 && gar_is_vacant(w, x, y, radius);
}

u32 gar_near(World *w, f64 x, f64 y, f64 radius) {
    w->listed = 0;
    grid_gather(w, vec(x, y), radius);
    for (size_t i = 0; i < w->gathered.count; i++) list_actor(w, w->gathered.items[i], 0);
    return w->listed;
}
