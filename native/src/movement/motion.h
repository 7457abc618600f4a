// Moving bodies on foot: steps along walls, their progress, and harmful ground.
#pragma once

#include "core/world.h"

// [python]
// A point near the actor that is off harmful ground and has room to move.
OptionalPoint gar_clear_place(World *w, Handle actor);
// Where the actor would end if it walked by (x, y) metres, sliding along walls and edges.
OptionalPoint gar_probe(World *w, Handle actor, f64 x, f64 y);
// [/python]

// The velocity that the body reaches in this tick on its way to `wanted`. It slows or turns early
// for a wall that it would run into.
Vec motion_ease(const World *w, u32 slot, Vec wanted);
// The part of a velocity that is left after sliding along walls in this tick.
Vec motion_along_walls(const World *w, u32 slot, Vec velocity);
// Moves a body on the ground by one tick, and records its progress. Returns an upper bound on the
// metres that it moved.
f64 motion_step(World *w, u32 slot, const AvoidanceResult *result);
// As motion_step, for a body that has nobody to avoid.
f64 motion_step_freely(World *w, u32 slot, Vec wanted);

// Whether the cell under the actor does damage.
static inline bool motion_on_harmful_ground(const World *w, u32 slot) {
    const Map *map = &w->map;
    return map->has_harm && spot_flags(map, spot_of(w, slot)) & CELL_HARMFUL;
}

// Sets IS_OBSTRUCTED on an actor that stands on harmful ground, and queues its damage when due.
void motion_apply_terrain_damage(World *w, u32 slot);
