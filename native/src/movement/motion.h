// Moving bodies: over the ground, along links, through the air, and out of new walls.
#pragma once

#include "core/world.h"

// [python]
// Throws a body by (x, y) over so many ticks. Walls stop it; a drop does not.
bool gar_push(World *w, Handle actor, f64 x, f64 y, u32 ticks);
// A place near by that is safe and leaves room to move.
OptionalPoint gar_clear_place(World *w, Handle actor);
// Where a desire would take it, at most (x, y) away.
OptionalPoint gar_probe(World *w, Handle actor, f64 x, f64 y);
// Puts a body at a free point at once. A placed one stays there whatever happens round it.
// A NaN heading keeps the old one.
bool gar_place(World *w, Handle actor, f64 x, f64 y, f64 heading, f64 vx, f64 vy, bool placed);
// [/python]

// What the walls leave of a velocity in this tick.
Vec motion_along_walls(const World *w, u32 slot, Vec velocity);
// Returns at least how far it went.
f64 motion_step(World *w, u32 slot, const AvoidanceResult *stride);
// One tick on a link or of a fall. movement/flight.h moves a body that is flying.
void motion_off_ground(World *w, u32 slot);

static inline bool motion_on_harmful_ground(const World *w, u32 slot) {
    const Map *map = &w->map;
    return map->has_harm && map_flags(map, map_cell(map, w->bodies[slot].at)) & CELL_HARMFUL;
}

// Hurts one who stands on harmful ground.
void motion_apply_terrain_damage(World *w, u32 slot);
// Steps on to the link at the end of the present leg, if it is free.
void motion_take_link(World *w, u32 slot);
// Sets a body down at once, wherever it is on its way.
void motion_force_landing(World *w, u32 slot);
// Whoever is on it falls to its foot.
void motion_drop_from_link(World *w, u32 link);
// Moves everyone out of the cells in a rectangle that are now solid, and on to the new heights.
void motion_evict(World *w, int x0, int y0, int x1, int y1);
