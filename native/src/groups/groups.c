#include "groups/groups.h"

#include <string.h>

#include "core/angle.h"
#include "core/group_table.h"
#include "core/world.h"
#include "groups/figure_queues.h"
#include "groups/formation.h"
#include "groups/group_distance.h"
#include "groups/group_targets.h"
#include "groups/march.h"
#include "groups/siege_pieces.h"
#include "perception/facts.h"

// In metres: a target this far beyond a weapon's reach still counts as in melee; the cap on one
// member's lag; and a centroid with no member this near is empty ground.
static const f64 NEARLY_IN_REACH = 1.5, MAX_LAG = 8, HOLLOW_RADIUS = 2.5;
enum { SEARCHES_PER_TICK = 2 };

void gar_battle_rules(World *w, const BattleRules *rules) {
    w->battle = *rules;
    if (rules->slots > MAX_GROUPS) w->battle.slots = MAX_GROUPS;
}

u32 gar_group_new(World *w, u32 type, u8 side, f64 x, f64 y, f64 z, f64 heading, const char *name) {
    u32 number = 1;
    while (group_by_number(w, number)) number++;
    Vec at = vec(x, y), facing = angle_vector(heading);
    if (number > w->battle.slots || type >= MAX_TYPES || !is_sane_vec(at)) return 0;
    if (number >= w->used[TABLE_GROUPS]) w->used[TABLE_GROUPS] = number + 1;
    f32 ground = (f32)spot_given(w, x, y, z).z;
    w->groups[number] = (Group){.handle = ++w->clock.last_thing_id << SLOT_BITS | number,
                                .number = number,
                                .type = (u16)type,
                                .side = side,
                                .centroid = at,
                                .heart = at,
                                .goal = at,
                                .anchor = at,
                                .heart_z = ground,
                                .goal_z = ground,
                                .anchor_z = ground,
                                .facing = facing,
                                .goal_facing = facing,
                                .morale = 1,
                                .might = 1,
                                .files = 1,
                                .gait = GAIT_WALK,
                                .replan_timer = w->battle.replan_ticks};
    strncpy(w->groups[number].name.text, name, NAME_BYTES - 1);
    return number;
}

bool gar_group_remove_member(World *w, Handle actor) {
    u32 slot = slot_of(actor);
    if (!is_present(w, actor) || !w->group_members[slot].group) return false;
    if (w->group_members[slot].mark == w->minds[slot].told_of) gar_keep_revealed(w, actor, 0);
    w->group_members[slot] = (GroupMember){0};
    hash_mark_moved(&w->spatial_hash);
    w->minds[slot].rerank = true;
    set_condition(w, slot, IS_IN_GROUP, false);
    return true;
}

bool gar_group_add_member(World *w, u32 number, Handle actor) {
    Group *group = group_by_number(w, number);
    u32 slot = slot_of(actor);
    if (!group || !is_alive(w, actor) || w->identities[slot].type != group->type ||
        w->identities[slot].side != group->side)
        return false;
    if (w->group_members[slot].group == number) return true;
    Group *old = group_by_number(w, w->group_members[slot].group);
    if (old && old->mustered) old->mustered--;
    gar_group_remove_member(w, actor);
    w->group_members[slot].group = (u16)number;
    hash_mark_moved(&w->spatial_hash);
    set_condition(w, slot, IS_IN_GROUP, true);
    group->mustered++;
    group->unsorted = true;
    return true;
}

u32 gar_group_members(World *w, u32 number) {
    w->listed = 0;
    for (u32 slot = 0; number && slot < actor_slots(w); slot++) {
        if (w->group_members[slot].group == number) list_actor(w, slot, 0);
    }
    return w->listed;
}

// A counting sort. Counts go in at group + 2 and the fill advances group + 1, which leaves each
// start at its own group.
static void sort_members_by_group(World *w) {
    u32 *starts = w->first_grouped_slot, rows = w->used[TABLE_GROUPS], total = 0;
    memset(starts, 0, (rows + 2) * sizeof *starts);
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        if (w->group_members[slot].group) starts[w->group_members[slot].group + 2]++;
    }
    for (u32 row = 2; row < rows + 2; row++) starts[row] = total += starts[row];
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        if (w->group_members[slot].group)
            w->grouped_slots[starts[w->group_members[slot].group + 1]++] = slot;
    }
}

static bool is_in_melee(const World *w, u32 slot) {
    const Targeting *targeting = &w->targeting[slot];
    const WeaponTuning *weapon = &weapon_of(w, slot)->is;
    return targeting->target && weapon->kind == WEAPON_MELEE &&
           spot_distance2(&w->map, spot_of(w, slot), last_known(targeting)) <
               square(weapon->reach + NEARLY_IN_REACH);
}

static void prefetch_member(const World *w, u32 slot) {
    prefetch(&w->bodies[slot].at), prefetch(&w->minds[slot].health);
    prefetch(&w->targeting[slot].target), prefetch(&w->targeting[slot].in_hand);
}

static void recount(World *w, Group *group) {
    u32 count = w->first_grouped_slot[group->number + 1] - w->first_grouped_slot[group->number];
    const u32 *members = group_slots(w, group);
    bool thinned = count < group->count;
    group->count = count;
    if (!count) return;
    if (group->unsorted) formation_sort(w, group);
    else if (thinned) formation_close_ranks(w, group);

    Vec sum = vec(0, 0), low = group->anchor, high = low;
    Spot heart = group_anchor(group);
    const Map *map = spot_layer(&w->map, heart);
    bool together = true;
    f64 health = 0, lag = 0, press = 0, nearest2 = INFINITY;
    u32 fighting = 0, in_front = 0, cut_off = 0;
    for (const u32 *member = members; member < members + count; member++) {
        u32 slot = *member;
        if (member + PREFETCH_AHEAD < members + count) prefetch_member(w, member[PREFETCH_AHEAD]);
        Vec at = w->bodies[slot].at, place = formation_spot(w, slot);
        sum = add(sum, at);
        health += w->minds[slot].health;
        low = vec(min(low.x, min(at.x, place.x)), min(low.y, min(at.y, place.y)));
        high = vec(max(high.x, max(at.x, place.x)), max(high.y, max(at.y, place.y)));
        f64 away2 = distance2(at, group->centroid);
        if (away2 < nearest2) nearest2 = away2, heart = spot_of(w, slot);
        together = together && (!has_floors(map) || layer_of(w, slot) == map);
        cut_off += w->group_members[slot].way == WAY_PATH;
        bool fights = is_in_melee(w, slot);
        fighting += fights;
        if (fights && w->group_members[slot].rank < group_tuning(w, group)->formation_ranks)
            in_front++, press += dot(sub(at, place), group->facing);
        bool off_floor = has_floors(map) && fabs(w->bodies[slot].z - group->anchor_z) >
                                                STOREY + distance(at, group->anchor);
        lag += off_floor ? MAX_LAG : min(distance(at, place), MAX_LAG);
    }
    group->low = low, group->high = high;
    group->centroid = scale(sum, 1.0 / count);
    group->in_open = together && !bit_plane_any_near(
                                     &map->hinders_feet, map_local(map, low), map_local(map, high),
                                     (group_tuning(w, group)->radius + 1) * map->per_metre);
    bool solid = group->in_open && nearest2 < square(HOLLOW_RADIUS);
    group->heart = solid ? group->centroid : heart.at;
    group->heart_z = (f32)heart.z;
    group->health = (f32)min(health, 1e12);
    group->lag = (f32)(lag / count);
    group->fighting = fighting;
    group->cut_off = cut_off;
    group->press = (f32)(press / max(in_front, 1));
    bool fight_ends = group->busy && !fighting;
    group->busy = fighting > 0;
    if (fight_ends) formation_close_ranks(w, group);
}

void gar_group_recount(World *w, u32 number) {
    Group *group = group_by_number(w, number);
    if (!group) return;
    sort_members_by_group(w);
    recount(w, group);
}

static bool count_down(u32 *timer) { return *timer && !--*timer; }

static void run_timers(World *w, Group *group) {
    const BattleRules *rules = &w->battle;
    if (count_down(&group->lock_timer) || !group_by_handle(w, group->locked))
        group->locked = group->lock_timer = 0;
    if (!group_by_handle(w, group->struck_by)) group->struck_by = 0;
    if (!group_by_handle(w, group->nearest)) group->nearest = 0;
    count_down(&group->kill_counter);
    count_down(&group->retreat_timer);
    count_down(&group->stalk_timer);
    if (count_down(&group->lane_timer)) group->stalk_timer = 0;
    group->melee_ticks = group->busy ? group->melee_ticks + 1 : 0;
    if (group->controlled || group->routing) return;
    if (group->melee_ticks >= rules->bogged_ticks && !group->kill_counter) {
        group->melee_ticks = 0;
        group->wake_reasons |= GROUP_WAKE_BOGGED;
    }
    bool on_wall =
        group->order_type == GROUP_ROLE_DEFEND_WALL || group->order_type == GROUP_ROLE_OIL;
    u32 every = on_wall ? rules->wall_decision_ticks : rules->decision_ticks;
    if (++group->decision_timer >= every && !group->busy && !group->siege_engaged) {
        group->decision_timer = 0;
        group->wake_reasons |= GROUP_WAKE_DECIDE;
    }
    if (count_down(&group->replan_timer)) {
        group->replan_timer = rules->replan_ticks;
        group->blocked = false;
        group->wake_reasons |= GROUP_WAKE_REPLAN;
    }
}

static void update_morale(World *w, Group *group) {
    const BattleRules *rules = &w->battle;
    u32 hurt_at = group->struck_at > group->shot_at ? group->struck_at : group->shot_at;
    f64 left = min(group->count / max(group->mustered, 1), 1);
    f64 ceiling = rules->depleted_morale + (1 - rules->depleted_morale) * left;
    f64 gain =
        w->clock.tick - hurt_at >= ticks_in(w, rules->recovery_delay) ? rules->recovery * w->dt : 0;
    group->morale = (f32)min(group->morale + gain, ceiling);
    bool low = group->morale < rules->breaks_below && !group->routing;
    if (low && !group->wavering) group->retreat_timer = rules->retreat_ticks;
    group->wavering = low;
    if (low && !group->retreat_timer) group->wake_reasons |= GROUP_WAKE_BROKEN;
}

u32 gar_sync_groups(World *w) {
    w->listed = 0;
    if (!w->used[TABLE_GROUPS]) return 0;
    sort_members_by_group(w);
    FOR_GROUPS(group, w) {
        recount(w, group);
        if (group->count) continue;
        if (w->listed == w->capacity) continue;
        list_actor(w, group->number, GROUP_WAKE_EMPTY);
        *group = (Group){0};
    }
    // These read only what the recount left of other groups, so that a lower number gives no
    // advantage.
    FOR_GROUPS(group, w) {
        if (w->clock.tick % w->settings.look_ticks == 0) group_find_nearest(w, group);
        run_timers(w, group);
        update_morale(w, group);
    }
    int searches = w->clock.tick < w->clock.groups_search_at ? 0 : SEARCHES_PER_TICK;
    FOR_GROUPS(group, w) {
        if (group->shooter) group_track_shooter(w, group);
        march_update(w, group, &searches);
        Piece *piece = standing_piece(w, group->piece);
        group->siege_engaged = false;
        if (piece) pieces_batter(w, group, piece);
        if (group_ranged_weapon(w, group)) group_assign_targets(w, group);
        if (!group->wake_reasons || w->listed == w->capacity) continue;
        list_actor(w, group->number, group->wake_reasons);
        group->wake_reasons = 0;
    }
    figure_queues_update(w);
    return w->listed;
}
