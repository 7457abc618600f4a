// A figure keeping its place in its group.
#pragma once

#include "groups.h"
#include "mover.h"

// As the formation has it, whatever stands there.
static inline Vec ranks_place(const World *w, u32 slot) {
    const Figure *figure = &w->figures[slot];
    const Group *group = group_of(w, slot);
    return add(group->anchor, rotate(vec(figure->ahead, figure->aside), group->facing));
}

// Returns whether it is under way.
bool ranks_steer(const Mover *m);
