#include "movement/orders.h"

#include "core/actors.h"
#include "core/world.h"
#include "movement/path_following.h"

static Order *begin_order(World *w, u32 slot, u8 kind, u8 gait, bool aimed) {
    Order *order = &w->orders[slot];
    *order = (Order){.order = kind,
                     .goal = order->goal,
                     .goal_z = order->goal_z,
                     .next = w->bodies[slot].at,
                     .pace = order->pace,
                     .forced_gait = order->forced_gait,
                     .haste = order->haste,
                     .speed_type = order->speed_type,
                     .footwork = order->footwork,
                     .asked_gait = gait < GAITS ? gait : GAIT_AUTO,
                     .aimed = aimed};
    w->signals[slot].pending &= (u32) ~(WAKE_ARRIVED | WAKE_STUCK | WAKE_TRAIL_ENDS);
    return order;
}

// As begin_order, for an order that only repeats or adjusts the present one. The route is kept, and
// so is all that the actor has learnt about being blocked.
static Order *renew_order(World *w, u32 slot, u8 gait, bool aimed) {
    Order *order = &w->orders[slot];
    order->asked_gait = gait < GAITS ? gait : GAIT_AUTO;
    order->aimed = aimed;
    order->one_way = false;
    return order;
}

static bool is_heading_for(const World *w, u32 slot, u8 kind, Handle other) {
    const Order *order = &w->orders[slot];
    return order->order == kind && route_is_live(order) && w->path_states[slot].other == other;
}

// The goal is kept, because NPCs still on their way to it need to know who has settled there.
void order_stand(World *w, u32 slot) {
    Order *order = &w->orders[slot];
    order->order = ORDER_STAND;
    order->route = ROUTE_NONE;
    order->next = w->bodies[slot].at;
    order->aimed = false;
}

bool gar_stand(World *w, Handle actor) {
    if (!is_alive(w, actor)) return false;
    if (w->orders[slot_of(actor)].order != ORDER_STAND) order_stand(w, slot_of(actor));
    return true;
}

bool gar_relax(World *w, Handle actor, bool interrupted) {
    if (!gar_stand(w, actor)) return false;
    u32 slot = slot_of(actor);
    w->targeting[slot].aim = AIM_NONE;
    bool acting = w->clock.tick < w->bodies[slot].held_until || w->acts[slot].ends_at;
    if (interrupted && acting && !w->targeting[slot].hit_reaction)
        actor_act(w, slot, ACTION_IDLE, 0);
    return true;
}

// A fixed actor is never steered, so nothing else would end its move.
static void end_if_fixed(World *w, u32 slot) {
    if (!type_of(w, slot)->is.fixed) return;
    order_stand(w, slot);
    wake(w, slot, WAKE_STUCK);
}

bool gar_go(World *w, Handle actor, f64 x, f64 y, f64 z, f64 within, u8 gait, bool aimed) {
    if (!is_alive(w, actor) || !is_sane_vec(vec(x, y)) || !is_sane(within)) return false;
    u32 slot = slot_of(actor);
    Spot goal = spot_for(w, slot, x, y, z);
    Order *order = &w->orders[slot];
    if (order->order == ORDER_GO && route_redirect(w, slot, goal))
        renew_order(w, slot, gait, aimed);
    else set_goal(begin_order(w, slot, ORDER_GO, gait, aimed), goal);
    order->within = (f32)within;
    end_if_fixed(w, slot_of(actor));
    return true;
}

bool gar_allow_one_way(World *w, Handle actor) {
    if (!is_alive(w, actor)) return false;
    w->orders[slot_of(actor)].one_way = true;
    return true;
}

bool gar_approach(World *w, Handle actor, Handle other, f64 within, u8 gait, bool aimed) {
    if (!is_alive(w, actor) || !is_present(w, other) || !is_sane(within)) return false;
    u32 slot = slot_of(actor);
    if (is_heading_for(w, slot, ORDER_APPROACH, other)) renew_order(w, slot, gait, aimed);
    else begin_order(w, slot, ORDER_APPROACH, gait, aimed);
    w->orders[slot].within = (f32)within;
    w->path_states[slot_of(actor)].other = other;
    end_if_fixed(w, slot_of(actor));
    return true;
}

bool gar_engage(World *w, Handle actor, u8 gait, u8 style) {
    if (!is_alive(w, actor) || style >= STYLES) return false;
    begin_order(w, slot_of(actor), ORDER_ENGAGE, gait, false);
    w->targeting[slot_of(actor)].style = style;
    return true;
}

bool gar_circle(World *w, Handle actor, bool orbit) {
    if (!is_alive(w, actor)) return false;
    begin_order(w, slot_of(actor), ORDER_CIRCLE, GAIT_RUN, false);
    w->targeting[slot_of(actor)].style = orbit ? STYLE_ORBIT : STYLE_HOLD;
    return true;
}

bool gar_follow(World *w, Handle actor, Handle leader, f64 behind, f64 right, f64 delay,
                f64 slack) {
    if (!is_alive(w, actor) || !is_alive(w, leader) || !is_sane_vec(vec(behind, right)))
        return false;
    u32 slot = slot_of(actor);
    PathState *path_state = &w->path_states[slot];
    if (w->orders[slot].order != ORDER_FOLLOW || path_state->other != leader ||
        w->orders[slot].route == ROUTE_FAILED) {
        begin_order(w, slot, ORDER_FOLLOW, GAIT_AUTO, false);
        path_state->sets_off_at = 0;
        path_state->facing = w->bodies[slot_of(leader)].heading;
    }
    w->orders[slot].within = (f32)clamp(slack, 0, 1e6);
    path_state->delay = (f32)clamp(delay, 0, 1e6);
    path_state->other = leader;
    path_state->offset = vec(-behind, right);
    return true;
}

bool gar_keep_formation(World *w, Handle actor) {
    if (!is_alive(w, actor)) return false;
    begin_order(w, slot_of(actor), ORDER_RANK, GAIT_AUTO, false);
    return true;
}

bool gar_desire(World *w, Handle actor, f64 x, f64 y, u8 gait, bool aimed) {
    if (!is_alive(w, actor) || !is_sane_vec(vec(x, y))) return false;
    u32 slot = slot_of(actor);
    Vec earlier = w->orders[slot].order == ORDER_DESIRE ? w->path_states[slot].offset : vec(0, 0);
    // A game that steers in every tick must still find out that the body is blocked.
    u16 stalled = w->bodies[slot].travelling ? w->orders[slot].stalled : 0;
    f32 gain = w->orders[slot].gain;
    Order *order = begin_order(w, slot, ORDER_DESIRE, gait, aimed);
    order->stalled = stalled, order->gain = gain;
    w->path_states[slot].offset = clamp_length(add(earlier, vec(x, y)), 1e6);
    return true;
}

bool gar_aim(World *w, Handle actor, u8 kind, f64 x, f64 y, u32 ticks, bool glance) {
    if (!is_alive(w, actor) || kind >= AIMS || !is_sane_vec(vec(x, y))) return false;
    Targeting *targeting = &w->targeting[slot_of(actor)];
    targeting->aim = kind;
    targeting->aim_at = vec(x, y);
    targeting->aim_until = ticks ? w->clock.tick + ticks : NEVER;
    targeting->glance = glance;
    return true;
}
