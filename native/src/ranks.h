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

// The same among walls: the part of a formation that one cuts off folds back along it.
Vec ranks_open_place(const World *w, u32 slot, const Footing *footing);
// Returns whether it is under way.
bool ranks_steer(const Mover *m);
