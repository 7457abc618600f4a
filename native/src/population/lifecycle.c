#include "population/lifecycle.h"

#include <string.h>

#include "combat/morale.h"
#include "combat/weapons.h"
#include "combat/witnesses.h"
#include "core/actors.h"
#include "core/angle.h"
#include "core/events.h"
#include "core/group_table.h"
#include "core/neighbours.h"
#include "core/parallel.h"
#include "core/random.h"
#include "core/world.h"
#include "groups/groups.h"
#include "movement/hit_reaction.h"
#include "movement/off_ground.h"
#include "movement/orders.h"
#include "perception/facts.h"
#include "perception/grudges.h"

static void note_senses(World *w, const TypeTuning *is) {
    w->clock.most_visible = (f32)max(w->clock.most_visible, is->visibility);
    w->clock.keenest_ear = (f32)max(w->clock.keenest_ear, is->keenness);
}

Handle gar_spawn(World *w, u32 type, u8 side, f64 x, f64 y, f64 z, f64 heading, const char *name) {
    Vec at = vec(x, y);
    Spot place = spot_given(w, x, y, z);
    if (type >= MAX_TYPES || !w->types[type].cells || !spot_is_open(&w->map, place)) return 0;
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
                             .z = (f32)place.z,
                             .gait = GAIT_WALK,
                             .placed = w->types[type].is.fixed};
    w->orders[slot] = (Order){.goal = at,
                              .next = at,
                              .goal_z = (f32)place.z,
                              .asked_gait = GAIT_AUTO,
                              .forced_gait = GAIT_AUTO,
                              .haste = UNHASTENED,
                              .speed_type = (u16)type};
    memory_clear(&w->attachments[slot], sizeof *w->attachments);
    w->relevances[slot] = (Relevance){.seen_at = w->clock.tick};
    w->players_listed &= !w->types[type].is.player;
    w->path_states[slot] = (PathState){0};
    w->turnings[slot] = (Turning){0};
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
    note_senses(w, is);
    if (w->clock.posed || w->clock.lit) memory_clear(&w->poses[slot], sizeof *w->poses);
    w->labels[slot] = (Label){.level = 1};
    memory_clear(&w->names[slot], sizeof *w->names);
    if (*name) strncpy(w->names[slot].name.text, name, NAME_BYTES - 1);
    neighbours_add_newcomer(w, slot);
    event_emit(w, EVENT_SPAWNED, handle, 0, 0);
    return handle;
}

bool gar_remove(World *w, Handle actor) {
    if (!is_present(w, actor)) return false;
    u32 slot = slot_of(actor);
    event_emit(w, EVENT_REMOVED, actor, 0, 0);
    facts_forget_all(w, slot);
    grudges_clear(w, slot);
    if (w->identities[slot].alive) hash_invalidate(&w->spatial_hash);
    w->clock.circles_dirty |= w->targeting[slot].role == ROLE_TURN;
    w->targeting[slot] = (Targeting){0};
    gar_group_remove_member(w, actor);
    w->players_listed &= !type_of(w, slot)->is.player;
    w->identities[slot] = (Identity){.side = w->identities[slot].side};
    if (slot < w->first_free) w->first_free = slot;
    return true;
}

bool gar_set_side(World *w, Handle actor, u8 side) {
    if (!is_present(w, actor)) return false;
    w->identities[slot_of(actor)].side = side;
    w->orders[slot_of(actor)].route = ROUTE_NONE; // other links may be open to it now
    hash_invalidate(&w->spatial_hash);
    return true;
}

bool gar_set_type(World *w, Handle actor, u32 type) {
    if (!is_alive(w, actor) || type >= MAX_TYPES || !w->types[type].cells) return false;
    u32 slot = slot_of(actor);
    const TypeTuning *was = &type_of(w, slot)->is, *is = &w->types[type].is;
    if (was->player != is->player || w->attachments[slot].bond || is_group_member(w, slot))
        return false;
    if (!is_unconscious(w, slot)) hit_reaction_start(w, slot, HIT_REACTION_NONE, 0);
    if (!is->player) w->bodies[slot].placed = is->fixed;
    w->identities[slot].type = w->orders[slot].speed_type = (u16)type;
    w->orders[slot].route = ROUTE_NONE;
    w->minds[slot].health = (f32)clamp(w->minds[slot].health / was->health * is->health, 1e-3, 1e9);
    w->combat_stats[slot].morale = (f32)is->morale;
    w->combat_stats[slot].shielded = w->combat_stats[slot].cloaked = false;
    w->sense_requests[slot].icon_due = w->clock.circles_dirty = true;
    weapons_give_starting(w, slot);
    note_senses(w, is);
    request_sense(w, slot);
    hash_invalidate(&w->spatial_hash);
    return true;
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
        hash_invalidate(&w->spatial_hash);
        actor_act(w, slot, ACTION_IDLE, 0);
        order_stand(w, slot);
    }
    return true;
}

static void die(World *w, u32 slot) {
    Body *body = &w->bodies[slot];
    force_landing(w, slot);
    if (!type_of(w, slot)->is.player) gar_drop_weapon(w, w->identities[slot].handle);
    w->clock.circles_dirty |= w->targeting[slot].role == ROLE_TURN;
    w->combat_stats[slot].shielded = false;
    w->combat_stats[slot].duel = 0;
    w->fighters[slot].stance = STANCE_NONE;
    order_stand(w, slot);
    actor_act(w, slot, ACTION_DIE, 0);
    facts_forget_all(w, slot);
    grudges_clear(w, slot);
    if (w->clock.posed) {
        Pose *pose = &w->poses[slot];
        pose->lift = 0;
        pose->posture = pose->own_posture = pose->unconscious = pose->listed_out = 0;
    }
    w->labels[slot].detecting = 0;
    gar_group_remove_member(w, w->identities[slot].handle);
    body->velocity = body->wish = vec(0, 0);
    body->travelling = false;
    w->targeting[slot] = (Targeting){0};
    set_condition(w, slot,
                  IS_HAS_TARGET | IS_TARGET_LOST | IS_HOPELESS | IS_OBSTRUCTED | IS_WAITING |
                      IS_STANDING_OFF,
                  false);
    Mind *mind = &w->minds[slot];
    mind->alert = mind->least_alert = mind->alertness = mind->weapon_ready = 0;
    mind->icon = 0;
    w->attentions[slot].news_at = 0;
    w->identities[slot].alive = false;
    hash_mark_moved(&w->spatial_hash);
}

// An NPC whose target has died must choose another before it next acts.
static void retarget_attackers_of_dead(void *world, u32 first, u32 end) {
    World *w = world;
    for (u32 slot = first, slots = actor_slots(w); slot < end; slot++) {
        Handle target = w->targeting[slot].target;
        const Identity *other = &w->identities[slot_of(target) < slots ? slot_of(target) : slot];
        bool lives = (other->handle == target) & other->alive;
        if (__builtin_expect((target != 0) & w->identities[slot].alive & !lives, 0)) {
            request_sense(w, slot);
            w->minds[slot].rerank = true;
        }
    }
}

u32 gar_deaths(World *w) {
    w->listed = 0;
    for (size_t i = 0; i < w->dying.count; i++) {
        Handle actor = w->dying.items[i];
        if (!is_alive(w, actor) || w->minds[slot_of(actor)].health > 0) continue;
        witnesses_notice_fall(w, slot_of(actor));
        die(w, slot_of(actor));
        event_emit(w, EVENT_DIED, actor, w->histories[slot_of(actor)].hurt_by, 0);
        morale_on_death(w, slot_of(actor));
        list_actor(w, slot_of(actor), 0);
    }
    w->dying.count = 0;
    if (w->listed) parallel_for(w, retarget_attackers_of_dead, w, actor_slots(w), SLOTS_PER_STRIPE);
    return w->listed;
}
