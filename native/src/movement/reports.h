// The quick way to put a player where its game says that it is, and the checks of that move.
#pragma once

#include "core/base.h"

// [python]
// What a move must keep to, if it comes from a player's machine.
typedef struct {
    f64 speed_share;   // of the type's speeds
    f64 burst_seconds; // of movement that can be saved up, for reports that arrive bunched
    f64 jump;          // metres above the ground
} MoveLimits;

enum Reported {
    REPORTED_DONE,
    REPORTED_TAKEN_OVER, // done, and the server was moving the body until now
    REPORTED_HARD,       // nothing is done: the actor is an NPC, or the point is blocked
    REPORTED_INVALID,    // a number is out of range
    REPORTED_HELD,       // these three come only with limits
    REPORTED_TOO_FAST,
    REPORTED_BLOCKED
};

// Does what the command `place` does for a player, and returns a Reported. A NaN z or heading is
// not given, and neither is GAIT_AUTO. `limits` is NULL for a move that is trusted.
u8 gar_report(World *w, Handle actor, f64 x, f64 y, f64 z, f64 heading, f64 vx, f64 vy, u8 gait,
              const MoveLimits *limits);
// [/python]
