// What every standing order steers with: a pace, a planned way, and the doors on it.
#pragma once

#include "core/actor_rows.h"
#include "core/tuning.h"

typedef enum { WALKING, WAITING, ENDED, FAILED } Progress;

// What a mover leaves until all have been steered, because it reads or writes what others do.
enum DeferredAction {
    DEFERRED_FOLLOW = 1, // all of its steering
    DEFERRED_LINK = 2,
    DEFERRED_TAKE_OFF = 4,
    DEFERRED_TAUNT = 8,
    DEFERRED_ATTACK = 16,
    DEFERRED_STANDS = 32, // it attacks from where it means to stay
    DEFERRED_PATH = 64,
    DEFERRED_DOOR = 128 // times the door's number, from 1
};

typedef struct {
    World *w;
    u32 slot;
    Body *body;
    Order *order;
    const ActorType *type;
    u32 *deferred;
} Mover;

// Metres from its place: a mover stops within the first, and starts again beyond the second.
static const f64 STOP_WITHIN = 0.15;

f64 mover_top_speed(const Mover *m);
void mover_drive(const Mover *m, Vec way, f64 speed, f64 limit);
void mover_open_doors(const Mover *m, Vec way, f64 left);
// Walks the planned way. `brakes` is false in a chase, which does not end where the way does.
Progress mover_walk(const Mover *m, f64 speed, bool brakes);
// The order stands, and it sets out again when its goal moves. Returns false.
bool mover_halt(const Mover *m, u32 signal);
