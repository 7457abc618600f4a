// After a map edit: finds the actors and groups whose routes it affects, and has them plan again.
#pragma once

#include "map/map.h"

// The cells may be on any layer. A route is affected if the edit blocks it. With `may_open`, so is
// one that had failed or fell short, and one that a way through the cells could plainly shorten.
void replan_for_cells(World *w, CellRect rect, bool may_open);
// As that, for a door that has opened or closed. It affects only actors that open no doors.
void replan_for_door(World *w, CellRect rect, bool opened);
// Call when the link in this row has been added or closed.
void replan_for_link(World *w, u32 row);
