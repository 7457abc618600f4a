// The rhythm of a fight circle. Melee attacks come in waves, with a rest between two waves.
#pragma once

#include "core/world.h"

// How many turns the melee attackers of `centre` may hold now. Call it before their spent turns are
// taken back. `rest` is how long the ring rests for each second of a wave.
u32 rhythm_turns(World *w, const SortedSlot *members, u32 count, u32 centre, f64 rest);
// Call when a waiting NPC is hurt by its target. It is next in line, and the rest is cut short, so
// that it does not stand and take it.
void rhythm_provoke(World *w, u32 slot);
// Whether the NPC has only just ended a turn. To give it another now would look like dithering.
bool rhythm_has_just_left(const World *w, u32 slot);
