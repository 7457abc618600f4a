// Which NPCs players and cameras can see, and the despawning and priorities that depend on it.
#pragma once

#include "core/surfaces.h"

// [python]
// Adds or moves the camera of this name. `height` is above the ground, and `degrees` is the full
// width of its view. A `range` of 0 removes it. False if there is none to remove, or no room to add
// one.
bool gar_camera_set(World *w, const char *name, f64 x, f64 y, f64 z, f64 height, f64 heading,
                    f64 degrees, f64 range);
// Whether any player or camera would see part of a body of this radius at (x, y, z).
bool gar_on_screen(World *w, f64 x, f64 y, f64 z, f64 radius);
// Metres from (x, y, z) to the nearest player, living or dead. Infinite if there is none.
f64 gar_player_distance(World *w, f64 x, f64 y, f64 z);
// Lists all players, living or dead.
u32 gar_players(World *w);
// Updates `on_screen` and `player_distance` for the NPCs that sensed in this tick and are due.
void gar_check_screens(World *w);
// For the NPCs that sensed in this tick and are due: checks their leashes, and lists those whose
// removal rule is met. The reason is 1 if the NPC's time is up but it is still on screen.
u32 gar_removals_due(World *w);
// Gives each Priority to so many NPCs: first those on screen, and then the nearest to a player.
void gar_rank_priorities(World *w, u32 high, u32 medium, u32 low);
// Lists the followers that sensed in this tick, are due, and are far behind their places.
u32 gar_stragglers(World *w);
// [/python]

// Fills w->player_slots.
void list_players(World *w);
// Whether a player has line of sight to an actor that stands at a point.
bool player_has_line(const World *w, u32 player, Spot place);
