// Areas as C needs them: for alarms, for the bounds of a pursuit, and for forgetting.
#pragma once

#include "core/base.h"

// [python]
// Takes x and y for each corner. The side is -1 for an area with no alarm. Returns its index, or
// -1.
int gar_zone_add(World *w, const f64 *corners, u32 count, int alarm_side);
// Those of this side who are in the zone cannot be sensed.
bool gar_zone_shelter(World *w, u32 zone, u8 side);
// Sets the level, and has those whom it concerns learn of it.
bool gar_zone_announce(World *w, u32 zone, u8 level);
// Of those who have just looked: who has come into a shelter (the reason is 1), or left one (0).
u32 gar_shelter_changes(World *w);
// Of those who have just looked and are due: who has something to learn of an alarm. It also notes
// trouble in the zones where one of them sees its target.
u32 gar_alarm_news(World *w);
// [/python]

bool zone_contains(const World *w, u32 zone, Vec at);
