// Moving bodies: over the ground, along links, through the air, and out of new walls.
#pragma once

#include "core/world.h"

// [python]
// Throws a body by (x, y) metres over `ticks`. Walls stop it, but it can go over a drop. A placed
// body does not move. False if the actor is not alive or `ticks` is 0.
bool gar_push(World *w, Handle actor, f64 x, f64 y, u32 ticks);
// A point near the actor that is off harmful ground and has room to move.
OptionalPoint gar_clear_place(World *w, Handle actor);
// Where the actor would end if it walked by (x, y) metres, sliding along walls and edges.
OptionalPoint gar_probe(World *w, Handle actor, f64 x, f64 y);
// Teleports a body to (x, y, z), with a heading in degrees and a velocity in metres a second. A NaN
// heading keeps the old one. If `placed`, nothing in the world moves the body afterwards. False if
// the actor is gone or the point has no floor. It counts in Label.teleports, unless the body could
// have walked there since it was last placed.
bool gar_place(World *w, Handle actor, f64 x, f64 y, f64 z, f64 heading, f64 vx, f64 vy,
               bool placed);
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
// One tick on a link or of a fall. movement/flight.h moves a body that is flying.
void motion_off_ground(World *w, u32 slot);

// Whether the cell under the actor does damage.
static inline bool motion_on_harmful_ground(const World *w, u32 slot) {
    const Map *map = &w->map;
    return map->has_harm && spot_flags(map, spot_of(w, slot)) & CELL_HARMFUL;
}

// Sets IS_OBSTRUCTED on an actor that stands on harmful ground, and queues its damage when due.
void motion_apply_terrain_damage(World *w, u32 slot);
// Starts the off-mesh link at the actor's present waypoint, if that link is free.
void motion_take_link(World *w, u32 slot);
// Puts a body on the ground at once. A body on a link goes back to where it entered.
void motion_force_landing(World *w, u32 slot);
// Makes every actor on the link with this index fall to the link's start.
void motion_drop_from_link(World *w, u32 link);
// Puts a body that a wall has displaced on the open ground nearest to a place, and raises `pushed`.
void motion_eject(World *w, u32 slot, Spot place);
// After a map edit: moves bodies out of solid cells, and on to the new heights. The rectangle is in
// cells, and excludes x1 and y1.
void motion_evict(World *w, int x0, int y0, int x1, int y1);
