// What each connected player could see or hear. It needs the map, so the world works it out and
// publishes it, and views only read the result.
#pragma once

#include "core/world.h"

// [python]
// Call after gar_stream_scan. For each of `count` players, finds what it perceives within `radius`
// metres, unless that was found less than `ticks` ago.
void gar_publish_perceptions(World *w, const Handle *players, u32 count, f64 radius, u32 ticks);
// Whether one actor could see or hear another now, however far away it is.
bool gar_perceives(const World *w, Handle player, Handle other);
// [/python]

// Whether a table's rows must be perceived. Doors, lamps and the like are part of the level.
static inline bool is_hidden_by_walls(u8 table) {
    return table == TABLE_ACTORS || table == TABLE_PROJECTILES || table == TABLE_DROPS;
}
