// What players and cameras can see, and what follows from that for each NPC.
#pragma once

#include "core/base.h"

// [python]
// A range of 0 takes the camera of that name away. False if there is no such one, or no room.
bool gar_camera_set(World *w, const char *name, f64 x, f64 y, f64 height, f64 heading, f64 degrees,
                    f64 range);
// Whether any part of a body of this radius, standing there, is in some view.
bool gar_on_screen(World *w, f64 x, f64 y, f64 radius);
// Infinite if there is none.
f64 gar_player_distance(World *w, f64 x, f64 y);
u32 gar_players(World *w);
// Of those who have just looked and are due: notes who is on screen, and who has strayed.
void gar_check_screens(World *w);
// Of the same: whose removal rule is met. The reason is 1 for one whose time is up in view.
u32 gar_removals_due(World *w);
// Gives so many each of the three priorities: first those on screen, and then the nearest.
void gar_rank_priorities(World *w, u32 high, u32 medium, u32 low);
// Of those who have just looked and are due: the followers who are far behind their place.
u32 gar_stragglers(World *w);
// [/python]

// Fills w->player_slots.
void list_players(World *w);
// Whether nothing stands between a player's eyes and someone standing at a point.
bool player_has_line(const World *w, u32 player, Vec at);
