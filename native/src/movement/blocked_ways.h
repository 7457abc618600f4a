// What an actor does when standing bodies block its way: it goes round by another, or waits.
#pragma once

#include "core/world.h"
#include "navigation/path_ends.h"

// [python]
// The reasons with which gar_steer lists a blocked actor. They lie above every door's index. The
// body that blocks it is the first of its blockers.
enum Blockage { BLOCKAGE_DETOUR = MAX_DOORS, BLOCKAGE_WAIT };
// [/python]

// Whether the actor has stalled for long enough to look at what is in its way.
static inline bool blocked_way_is_due(const World *w, const Order *order) {
    return order->stalled && (order->stalled == w->settings.blocked_ticks / 4 ||
                              order->stalled == w->settings.blocked_ticks * 3 / 4);
}

// If bodies that will not make way are the cause, remembers them and asks for a way round. Not for
// use in a parallel pass.
void blocked_way_inspect(World *w, u32 slot);
// Has the NPCs that walk toward a friendly player, who stands where they could not pass, ask for a
// way round before they get there. Call it once a tick, before steering.
void blocked_ways_foresee(World *w);
// Serves the path request of an actor that remembers blockers. False if it has no way round them
// and needs an ordinary path. Not for use in a parallel pass.
bool blocked_way_find_detour(World *w, const PathJob *job, const Blockers *blockers);
// One tick of HOLDUP_ASKING or HOLDUP_BLOCKED. It ends the holdup if the way is clear again.
// Returns false when the actor has waited long enough, and is stuck.
bool blocked_way_wait(World *w, u32 slot);
