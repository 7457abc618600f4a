// Finds leaps from the geometry: drops off a ledge, and jumps over void or lower ground.
//
// A leap goes along a row or a column, and never over a wall or a door, shut or not.
#pragma once

#include "navigation/nav_grid.h"

// One ledge may offer a drop into a trench, and a jump across it.
enum { MAX_LANDINGS = 3 };

// Its members are as in a Portal.
typedef struct {
    NavNode node;
    u16 drop;
    u8 gap, span;
} Landing;

// For the leaps that start in one tile.
typedef struct {
    World *w;
    const NavGrid *nav;
    int longest;
    Cell corner;
    bool doors_listed;
    LIST(CellRect) doors;
} LeapFinder;

LeapFinder leap_finder(World *w, const NavGrid *nav, Leaps limits, Cell corner);
void leap_finder_free(LeapFinder *finder);

// The most nodes that a leap within these limits can move a body.
int leaps_longest(const Map *map, const NavGrid *nav, Leaps limits);

// Lists where a body can land that leaps from a node toward a side on which it cannot step, and
// returns the count. Some may be beyond the limits. Sets *ledge if the ground there falls away.
int leaps_find(LeapFinder *finder, NavNode from, int side, Landing landings[MAX_LANDINGS],
               bool *ledge);
