#include "combat/cover.h"

#include "combat/line_of_attack.h"
#include "combat/shooting.h"
#include "core/actor_random.h"
#include "core/angle.h"
#include "core/group_table.h"
#include "core/neighbours.h"
#include "movement/orders.h"
#include "perception/facts.h"
#include "perception/stimuli.h"
#include "perception/tracking.h"

// Metres from its place within which the NPC is there, and within which it already runs bent.
static const f64 AT_PLACE = 0.35, STOOPS_WITHIN = 1;
// Seconds for which a flanker's allies give covering fire, unless it says so again.
static const f64 COVERING_FIRE = 1;
enum { IDLE_RISES = 2 };

bool gar_take_cover(World *w, Handle actor, f64 x, f64 y, f64 z, f64 fire_x, f64 fire_y,
                    bool flanking) {
    u32 slot = slot_of(actor);
    if (!is_alive(w, actor) || !w->targeting[slot].target || !is_sane_vec(vec(x, y)) ||
        !is_sane_vec(vec(fire_x, fire_y)) || !gar_engage(w, actor, GAIT_RUN, STYLE_COVER))
        return false;
    Cover *cover = &w->covers[slot];
    Spot place = spot_for(w, slot, x, y, z);
    *cover = (Cover){.at = place.at,
                     .fire_from = vec(fire_x, fire_y),
                     .z = (f32)place.z,
                     .flanked_until = cover->flanked_until,
                     .flanking = flanking};
    w->clock.posed = w->clock.gunmen = true;
    if (!spots_within(&w->map, spot_of(w, slot), place, STOOPS_WITHIN))
        w->poses[slot].posture = w->poses[slot].own_posture;
    return true;
}

bool gar_leave_cover(World *w, Handle actor, u32 ticks) {
    if (!is_alive(w, actor)) return false;
    set_condition(w, slot_of(actor), IS_HAS_COVER, false);
    w->covers[slot_of(actor)].seeks_at = w->clock.tick + ticks;
    return true;
}

static bool wants_cover(const World *w, u32 slot) {
    const TypeTuning *is = &type_of(w, slot)->is;
    const WeaponTuning *weapon = &weapon_of(w, slot)->is;
    Handle target = w->targeting[slot].target;
    if (!is_engaged(w, slot) || !is_alive(w, target) || !takes_cover_with(is, weapon) ||
        !(is->conducts[w->combat_stats[slot].range] & CONDUCT_COVERS) || !weapon_is_loaded(w, slot))
        return false;
    // Cover is of no use against a sword, but a player may always have a gun.
    u32 other = slot_of(target);
    return (type_of(w, other)->is.player || weapon_of(w, other)->is.kind == WEAPON_RANGED) &&
           !is_group_member(w, slot) && !w->targeting[slot].pack && !w->bodies[slot].placed &&
           !w->attachments[slot].bond;
}

static bool gives_covering_fire(const World *w, u32 slot) {
    return w->clock.tick < w->covers[slot_of(w->targeting[slot].target)].flanked_until;
}

bool cover_wants_turn(const World *w, u32 slot) {
    const Cover *cover = &w->covers[slot];
    u32 now = w->clock.tick;
    if (cover->phase != COVER_DOWN) return cover->phase == COVER_UP;
    u32 sooner = gives_covering_fire(w, slot) * type_of(w, slot)->is.least_duck_ticks / 3;
    return now + sooner >= cover->phase_until && now >= w->targeting[slot].ready_at;
}

static void get_down(World *w, u32 slot, u32 ticks) {
    Cover *cover = &w->covers[slot];
    if (cover->phase == COVER_UP && w->targeting[slot].role == ROLE_TURN)
        w->targeting[slot].turn_spent = w->clock.circles_dirty = true;
    cover->phase = COVER_DOWN;
    cover->phase_until = w->clock.tick + ticks;
    w->orders[slot].route = ROUTE_NONE;
}

static u32 lean_ticks(const World *w, u32 slot) {
    const TypeTuning *is = &type_of(w, slot)->is;
    f64 aside = distance(w->covers[slot].at, w->covers[slot].fire_from);
    return aside > 0 ? ticks_in(w, aside / max(is->speeds[GAIT_RUN] * is->aimed_share, 0.1)) : 0;
}

// Leaning out leaves it in the open for longer, so it also stays back for longer.
static u32 duck_ticks(World *w, u32 slot) {
    const TypeTuning *is = &type_of(w, slot)->is;
    return random_ticks(w, slot, is->least_duck_ticks, is->most_duck_ticks) +
           3 * lean_ticks(w, slot);
}

static void rise(World *w, u32 slot) {
    const TypeTuning *is = &type_of(w, slot)->is;
    Cover *cover = &w->covers[slot];
    cover->phase = COVER_UP;
    cover->fired = false;
    cover->phase_until = w->clock.tick + lean_ticks(w, slot) +
                         random_ticks(w, slot, is->least_rise_ticks, is->most_rise_ticks);
    w->poses[slot].posture = POSTURE_STAND;
    w->orders[slot].route = ROUTE_NONE;
}

static bool has_turn_to_rise(const World *w, u32 slot) {
    const Targeting *targeting = &w->targeting[slot];
    return targeting->role < ROLE_WAITING && !(targeting->role && targeting->turn_spent);
}

static void keep_head_down(World *w, u32 slot) {
    const Targeting *targeting = &w->targeting[slot];
    const Weapon *weapon = weapon_of(w, slot);
    Vec way = sub(targeting->last_known_position, w->bodies[slot].at);
    if (targeting->tracking || w->bodies[slot].travelling || !gives_covering_fire(w, slot) ||
        dot(w->bodies[slot].heading, way) < weapon->aim.x * length(way))
        return;
    Figure target = figure_at(w, slot_of(targeting->target),
                              spot_grounded(&w->map, last_known(targeting)), POSTURE_STAND);
    LineOfFire line;
    if (find_line_of_fire(w, &weapon->is, 0, figure_of(w, slot), target, &line))
        shooting_suppress(w, slot);
}

static void stay_up(World *w, u32 slot) {
    Cover *cover = &w->covers[slot];
    const Act *act = &w->acts[slot];
    bool reloads = act->action == ACTION_RELOAD;
    cover->fired |= act->action == ACTION_SHOOT || reloads;
    if (act->blow_at) return;
    if (w->clock.tick < cover->phase_until && has_turn_to_rise(w, slot) && !reloads) {
        keep_head_down(w, slot);
        return;
    }
    cover->idle_rises = cover->fired ? 0 : (u8)min_int(cover->idle_rises + 1, IDLE_RISES);
    bool target_hides = !cover->fired && !w->targeting[slot].tracking;
    if (target_hides || cover->idle_rises == IDLE_RISES) wake(w, slot, WAKE_NO_LINE);
    get_down(w, slot, duck_ticks(w, slot) / (1 + !cover->fired));
}

static void duck_or_rise(World *w, u32 slot) {
    Cover *cover = &w->covers[slot];
    f64 away = spot_distance(&w->map, spot_of(w, slot), spot(cover->at, cover->z));
    if (cover->phase == COVER_UP) stay_up(w, slot);
    if (cover->phase == COVER_GOING) {
        bool halted = w->orders[slot].crowded_out && away < STOOPS_WITHIN;
        if (away < AT_PLACE || halted) {
            cover->flanking = false;
            get_down(w, slot, type_of(w, slot)->is.least_duck_ticks / 2);
        } else if (cover->flanking) {
            w->covers[slot_of(w->targeting[slot].target)].flanked_until =
                w->clock.tick + ticks_in(w, COVERING_FIRE);
        }
    }
    if (cover->phase != COVER_DOWN) return;
    if (away < AT_PLACE || same(cover->at, cover->fire_from) || !w->bodies[slot].travelling)
        w->poses[slot].posture = POSTURE_CROUCH;
    if (cover_wants_turn(w, slot) && has_turn_to_rise(w, slot)) rise(w, slot);
}

// An NPC does not forget an enemy because either of them has ducked.
static void keep_in_mind(World *w, u32 slot) {
    Fact *fact = fact_about_enemy(w, slot, w->targeting[slot].target);
    if (!fact || fact->standing != STANDING_THREAT || fact->visible) return;
    u32 now = w->clock.tick;
    if (now - fact->sensed_at < type_of(w, slot)->is.cover_patience_ticks) {
        fact->fades_at = (u32)max(fact->fades_at, now + ticks_in(w, 1));
        return;
    }
    // The search begins only now, so the threat must not have lapsed yet.
    fact->sensed_at = now - 1;
    fact->standing = STANDING_LOST;
    track_target(w, slot);
}

static bool still_serves(const World *w, u32 slot) {
    const Cover *cover = &w->covers[slot];
    const Targeting *targeting = &w->targeting[slot];
    Spot place = spot(cover->at, cover->z), enemy = spot_grounded(&w->map, last_known(targeting));
    return spot_distance(&w->map, place, enemy) >= type_of(w, slot)->is.cover_too_near &&
           is_covered_from(w, figure_at(w, slot, place, POSTURE_CROUCH),
                           figure_at(w, slot_of(targeting->target), enemy, POSTURE_STAND));
}

static void hold_cover(World *w, u32 slot) {
    Cover *cover = &w->covers[slot];
    if (!w->targeting[slot].hit_reaction) duck_or_rise(w, slot);
    // A flanker may be making for open ground.
    if (!cover->flanking && is_due(w, slot, w->settings.friend_ticks) && !still_serves(w, slot))
        wake(w, slot, WAKE_DISPLACED);
    keep_in_mind(w, slot);
}

u32 gar_update_cover(World *w) {
    w->listed = 0;
    for (size_t i = 0; w->clock.gunmen && i < w->lookers.count; i++) {
        u32 slot = w->lookers.items[i];
        if (!w->identities[slot].alive) continue;
        if (is_using_cover(w, slot) && is_alive(w, w->targeting[slot].target)) hold_cover(w, slot);
        if (!type_of(w, slot)->is.takes_cover && !is_using_cover(w, slot)) continue;
        if (!wants_cover(w, slot)) set_condition(w, slot, IS_HAS_COVER, false);
        else if (!(w->signals[slot].conditions & IS_HAS_COVER) &&
                 w->clock.tick >= w->covers[slot].seeks_at)
            list_actor(w, slot, 0);
    }
    return w->listed;
}

FireTeam gar_fire_team(World *w, Handle actor, f64 radius) {
    FireTeam team = {0};
    u32 slot = slot_of(actor);
    if (!is_alive(w, actor) || !is_engaged(w, slot) || !is_sane(radius)) return team;
    Vec centre = w->targeting[slot].last_known_position, own = sub(w->bodies[slot].at, centre);
    f64 left = 0, right = 0;
    neighbours_gather(w, centre, min(radius, MAX_SEARCH_RADIUS));
    for (size_t i = 0; i < w->gathered.count; i++) {
        u32 near = w->gathered.items[i];
        if (near == slot || w->targeting[near].target != w->targeting[slot].target ||
            !is_engaged(w, near) || relation_of(w, slot, near) != RELATION_ALLIED ||
            weapon_of(w, near)->is.kind != WEAPON_RANGED)
            continue;
        bool flanks = is_using_cover(w, near) && w->covers[near].flanking;
        team.flanking += flanks;
        team.holding += !flanks;
        Vec theirs = sub(flanks ? w->covers[near].at : w->bodies[near].at, centre);
        f64 degrees = gar_angle_of(dot(own, theirs), fabs(cross(own, theirs)));
        if (cross(own, theirs) > 0) right = max(right, degrees);
        else left = max(left, degrees);
    }
    team.spread = left + right;
    return team;
}
