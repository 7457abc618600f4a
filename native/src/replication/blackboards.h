// Each actor's `data`, as Python has encoded it for frames. Python owns and saves the values.
#pragma once

#include "core/memory.h"

// [python]
enum { MAX_DATA_BYTES = 65536 };

// Sets the actor's data as msgpack and as JSON. Both are empty for none. False for a stale handle,
// or if either is too long.
bool gar_set_data(World *w, Handle actor, const char *msgpack, u32 msgpack_size, const char *json,
                  u32 json_size);
// [/python]

typedef struct {
    u64 version; // no two have ever had the same, and none has 0
    u32 msgpack_size, json_size;
    u8 bytes[];
} Blackboard;

typedef struct Blackboards {
    LIST(Blackboard *) by_slot;
    u64 versions;
    u32 longest; // the bytes of the longest encoding that there has been
} Blackboards;

// NULL if the actor has no data.
const Blackboard *blackboard_of(const World *w, u32 slot);
void blackboards_free(World *w);
