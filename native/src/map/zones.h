// Zones: the polygons of areas that have an alarm, bound a pursuit, or hide a side.
#pragma once

#include "core/surfaces.h"

// [python]
// Adds a polygon, given as x and y for each of `count` corners, over the heights from `low_z` to
// `high_z`, which may be infinite. `alarm_side` is -1 for a zone with no alarm. Returns its index,
// or -1 for a full table or fewer than three corners.
int gar_zone_add(World *w, const f64 *corners, u32 count, f64 low_z, f64 high_z, int alarm_side);
// Makes actors of this side impossible to sense while they are in the zone. False for no such zone.
bool gar_zone_shelter(World *w, u32 zone, u8 side);
// Sets the zone's AlarmLevel. gar_alarm_news then lists the NPCs that it concerns.
bool gar_zone_announce(World *w, u32 zone, u8 level);
// Lists the living actors that are in the zone, in order of slot.
u32 gar_zone_occupants(World *w, u32 zone);
// Lists the actors that sensed in this tick and have entered a shelter (reason 1) or left one (0).
u32 gar_shelter_changes(World *w);
// Lists the NPCs that sensed in this tick, are due, and have a change of alarm to learn of. It also
// sets `trouble_at` in each allied zone where such an NPC sees its target.
u32 gar_alarm_news(World *w);
// [/python]

bool zone_contains(const World *w, u32 zone, Spot place);
// Metres from a point to the zone's outline, as seen from above.
f64 zone_distance(const World *w, u32 zone, Vec at);
