#include "core/actors.h"

#include "core/neighbours.h"
#include "core/random.h"
#include "core/world.h"

void actor_break_trail(World *w, u32 slot) {
    if (slot < w->footprints.count) w->footprints.items[slot].walks = false;
}

void actor_set_health(World *w, u32 slot, f64 health) {
    w->minds[slot].health = (f32)clamp(health, 0, 1e9);
    if (w->minds[slot].health <= 0) LIST_PUSH(w, w->dying, w->identities[slot].handle);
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

bool gar_is_vacant(World *w, f64 x, f64 y, f64 z, f64 radius) {
    bool on_map = map_contains(&w->map, map_cell(&w->map, vec(x, y)));
    return on_map && radius >= 0 && radius <= MAX_SEARCH_RADIUS &&
           !neighbours_any_touching(w, spot_given(w, x, y, z), radius);
}

u32 gar_near(World *w, f64 x, f64 y, f64 z, f64 radius) {
    w->listed = 0;
    neighbours_gather(w, vec(x, y), radius);
    for (size_t i = 0; i < w->gathered.count; i++) {
        u32 slot = w->gathered.items[i];
        if (!has_floors(&w->map) ||
            !(spot_distance(&w->map, spot_of(w, slot), spot(vec(x, y), z)) > radius))
            list_actor(w, slot, 0);
    }
    return w->listed;
}
