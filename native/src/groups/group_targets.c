#include "groups/group_targets.h"

#include "core/group_table.h"
#include "core/random.h"
#include "core/world.h"
#include "groups/group_distance.h"
#include "perception/facts.h"

enum { TARGET_TRIES = 3, SPARED_FOR_SHOOTER = 4 };
static const f64 TARGET_REVIEW = 0.5; // seconds

static bool is_valid_target(const World *w, u32 slot, u32 other, f64 reach) {
    return !w->combat_stats[other].attackers && !w->identities[other].concealment &&
           distance2(w->bodies[slot].at, w->bodies[other].at) < square(reach);
}

void group_track_shooter(World *w, Group *group) {
    bool stale = w->clock.tick - group->shooter_hit_at > w->battle.shooter_ticks;
    u32 shooter = slot_of(group->shooter), every = ticks_in(w, TARGET_REVIEW);
    if (!is_alive(w, group->shooter) || (stale && !group->pursues) ||
        w->relations[group->side][w->identities[shooter].side] != RELATION_HOSTILE) {
        group->shooter = 0;
        return;
    }
    for (u32 i = w->clock.tick % every; group->pursues && i < group->count; i += every) {
        const Fact *fact = fact_about_enemy(w, group_slots(w, group)[i], group->shooter);
        if (!fact || !fact->visible) continue;
        group->shooter_at = w->bodies[shooter].at;
        group->shooter_z = w->bodies[shooter].z;
        return;
    }
}

// The lone enemy that has lately shot the group, if the group may shoot back. Otherwise 0.
static Handle lone_shooter(const World *w, const Group *group) {
    bool lately = w->clock.tick - group->shooter_hit_at <= w->battle.shooter_ticks;
    return lately && is_alive(w, group->shooter) && !is_group_member(w, slot_of(group->shooter)) &&
                   group_is_halted(group) && !group->routing && !group->piece
               ? group->shooter
               : 0;
}

void group_assign_targets(World *w, Group *group) {
    const Group *foe = group_by_handle(w, group->foe ? group->foe : group->nearest);
    f64 reach = group_ranged_weapon(w, group)->reach;
    if (!group_is_halted(group) || group->routing || group->piece ||
        (foe && (!foe->count || group_gap(group, foe) > reach)))
        foe = NULL;
    Handle shooter = lone_shooter(w, group);
    u32 every = ticks_in(w, TARGET_REVIEW), turn = w->clock.tick / every;
    for (u32 i = w->clock.tick % every; i < group->count; i += every) {
        u32 slot = group_slots(w, group)[i];
        GroupMember *member = &w->group_members[slot];
        Handle told = w->minds[slot].told_of, mark = member->mark;
        if (told && told != mark && is_alive(w, told)) continue; // a command of its own comes first
        // With an enemy group to shoot at, only a few members can be spared for one shooter.
        bool answers = shooter && (!foe || member->place < SPARED_FOR_SHOOTER) &&
                       is_valid_target(w, slot, slot_of(shooter), reach);
        bool holds = answers ? mark == told && mark == shooter
                             : foe && mark == told && is_alive(w, mark) &&
                                   w->group_members[slot_of(mark)].group == foe->number &&
                                   is_valid_target(w, slot, slot_of(mark), reach);
        if (holds || !(foe || mark || answers)) continue;
        member->mark = answers ? shooter : 0;
        for (u32 try = 0; foe && try < TARGET_TRIES && !member->mark; try++) {
            u32 other = group_slots(
                w, foe)[random_mix((u64)member->place << 32 | (turn * TARGET_TRIES + try)) %
                        foe->count];
            if (is_valid_target(w, slot, other, reach)) member->mark = w->identities[other].handle;
        }
        gar_keep_revealed(w, w->identities[slot].handle, member->mark);
        w->minds[slot].rerank = true;
    }
}
