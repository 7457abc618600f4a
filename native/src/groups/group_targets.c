#include "groups/group_targets.h"

#include "core/group_table.h"
#include "core/random.h"
#include "core/world.h"
#include "groups/group_distance.h"
#include "perception/facts.h"

enum { TARGET_TRIES = 3 };
static const f64 TARGET_REVIEW = 0.5; // seconds

static bool is_valid_target(const World *w, u32 slot, u32 other, f64 reach) {
    return !w->combat_stats[other].attackers && !w->identities[other].concealment &&
           distance2(w->bodies[slot].at, w->bodies[other].at) < square(reach);
}

void group_assign_targets(World *w, Group *group) {
    const Group *foe = group_by_handle(w, group->foe ? group->foe : group->nearest);
    f64 reach = group_ranged_weapon(w, group)->reach;
    if (!group_is_halted(group) || group->routing || group->piece ||
        (foe && (!foe->count || group_gap(group, foe) > reach)))
        foe = NULL;
    u32 every = ticks_in(w, TARGET_REVIEW), turn = w->clock.tick / every;
    for (u32 i = w->clock.tick % every; i < group->count; i += every) {
        u32 slot = group_slots(w, group)[i];
        GroupMember *member = &w->group_members[slot];
        Handle told = w->minds[slot].told_of, mark = member->mark;
        if (told && told != mark && is_alive(w, told)) continue; // a command of its own comes first
        bool holds = foe && mark == told && is_alive(w, mark) &&
                     w->group_members[slot_of(mark)].group == foe->number &&
                     is_valid_target(w, slot, slot_of(mark), reach);
        if (holds || !(foe || mark)) continue;
        member->mark = 0;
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
