// What every standing order steers with: speed, following a route, and opening doors.
#pragma once

#include "core/actor_rows.h"
#include "core/tuning.h"

typedef enum { WALKING, WAITING, ENDED, FAILED } Progress;

// Actions that wait until the parallel steering pass is over, because they read or write other
// actors.
enum DeferredAction {
    DEFERRED_FOLLOW = 1, // all of a follower's steering
    DEFERRED_LINK = 2,
    DEFERRED_TAKE_OFF = 4,
    DEFERRED_TAUNT = 8,
    DEFERRED_ATTACK = 16,
    DEFERRED_STANDS = 32, // with DEFERRED_ATTACK: the NPC is in position, and is not lunging
    DEFERRED_PATH = 64,
    DEFERRED_BLOCKAGE = 128,
    DEFERRED_DOOR = 256 // multiplied by the door's index plus 1
};

typedef struct {
    World *w;
    u32 slot;
    Body *body;
    Order *order;
    const ActorType *type;
    u32 *deferred;
} Mover;

// A moving NPC stops within this many metres of its place. Settings.place_slack starts it again.
static const f64 STOP_WITHIN = 0.15;

// Sets the body's gait from its order and alert. Returns its top speed, in metres a second.
f64 mover_top_speed(const Mover *m);
// Turns toward the unit vector `way`, and accelerates toward `speed`. Rough ground and turning slow
// that down, and `limit` caps the result. Both are in metres a second.
void mover_drive(const Mover *m, Vec way, f64 speed, f64 limit);
// Asks for DEFERRED_DOOR if a closed door is just ahead along `way`, within `left` metres.
void mover_open_doors(const Mover *m, Vec way, f64 left);
// Follows the route for one tick at `speed` metres a second. `brakes` is false in a chase, which
// does not stop at the end of the route.
Progress mover_walk(const Mover *m, f64 speed, bool brakes);
// Stops, and signals the Wake bits in `signal`. The order stays, so the actor sets off again when
// its goal moves. Returns false.
bool mover_halt(const Mover *m, u32 signal);
