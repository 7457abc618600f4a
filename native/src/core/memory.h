// Memory: large tables that cost nothing until touched, and lists that grow.
#pragma once

#include "core/base.h"

// Zeroed memory that never moves and takes room only where it is written. NULL if there is none.
void *memory_reserve(size_t bytes);
// As memory_reserve, filled with a copy. Pages of zeros still take no room.
void *memory_copy(const void *from, size_t bytes);
// Zeroes up to a page of reserved memory. If that is zero already, it still takes no room.
void memory_clear(void *memory, size_t bytes);
void memory_release(void *memory, size_t bytes);

// Reserved memory that several worlds may read. Only a sole user may write to it.
typedef struct {
    void *data;
    size_t bytes;
    u32 users; // atomic, since a world may be made or freed on any thread
} SharedMemory;

// Zeroed, with one user. NULL if there is no memory.
SharedMemory *shared_new(size_t bytes);
// The last user frees it.
void shared_release(SharedMemory *shared);
bool shared_has_others(const SharedMemory *shared);
// Gives up `*own` for `other`, if they hold the same bytes. False if they do not.
bool shared_join(SharedMemory **own, SharedMemory *other);
// Swaps `*own` for a copy, if it has other users. False if memory runs out.
bool shared_make_own(SharedMemory **own);

// A list keeps its room when emptied, so a steady tick allocates nothing.
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, room;                                                                        \
    }

// `items` is the address of a list's pointer, and `size` the bytes of one item. Sets *out_of_memory
// and returns false if memory runs out.
bool memory_grow(void *items, size_t *room, size_t wanted, size_t size, bool *out_of_memory);

#define LIST_FIT(w, list, wanted)                                                                  \
    ((wanted) <= (list).room || memory_grow(&(list).items, &(list).room, (wanted),                 \
                                            sizeof *(list).items, &(w)->out_of_memory))

#define LIST_PUSH(w, list, ...)                                                                    \
    do {                                                                                           \
        if (LIST_FIT(w, list, (list).count + 1)) (list).items[(list).count++] = (__VA_ARGS__);     \
    } while (0)
