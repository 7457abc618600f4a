// Logs each change of an actor's step and alert, for the debugger's timeline. It only reads the
// world.
#pragma once

#include "core/base.h"

// [python]
enum ChangeKind {
    CHANGE_ARRIVED, // `step` is a hash that tells the actor from another with its handle
    CHANGE_STATE,
    CHANGE_LEFT,
};

typedef struct ActorChange {
    u64 handle;
    u32 at;
    u16 step;
    u8 alert, kind;
} ActorChange;

// The caller owns both arrays. `seen` starts as zeros, and `rows` has room for at least 3.
typedef struct ChangeLog {
    ActorChange *seen, *rows;
    u32 seen_room, rows_room;
    u32 count, next_slot;
} ChangeLog;

// Appends what differs from `seen`, stamped with `at`. Returns false if an array is too short for
// that: make `seen` as long as the table of actors, or take the rows away, and call it again.
bool gar_log_changes(const World *w, ChangeLog *log, u32 at);
// Moves the rows of the actor with this id to the front, in order, and returns how many they are.
u32 gar_filter_changes(ActorChange *rows, u32 count, u64 id);
// [/python]
