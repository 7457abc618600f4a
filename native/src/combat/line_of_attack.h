// Whether walls and heights let an NPC hit or see its target.
#pragma once

#include "core/world.h"

// [python]
// Whether walls and heights would let it see its target from a place.
bool gar_sees_target_from(World *w, Handle actor, f64 x, f64 y);
// [/python]

// Shots leave from, and are aimed at, this share of a body's height.
static const f64 CHEST = 0.7;

static inline f64 chest_height(const World *w, u32 slot) {
    return w->bodies[slot].z + type_of(w, slot)->is.height * CHEST;
}

// Whether a blow or a shot from one could reach the other, as far as walls and heights go.
bool has_line_of_attack(const World *w, u32 slot, u32 other);
// As gar_sees_target_from, for one that has a target.
bool sees_target_from(const World *w, u32 slot, Vec place);
