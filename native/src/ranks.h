// A figure keeping its place in its group.
#pragma once

#include "groups.h"
#include "mover.h"

// As the formation has it, whatever stands there.
static inline Vec formation_spot(const World *w, u32 slot) {
    const GroupMember *member = &w->group_members[slot];
    const Group *group = group_of(w, slot);
    return add(group->anchor, rotate(vec(member->ahead, member->aside), group->facing));
}

// The same among walls: the part of a formation that one cuts off folds back along it.
Vec formation_open_spot(const World *w, u32 slot, const Collider *collider);
// Returns whether it is under way.
bool formation_steer(const Mover *m);
