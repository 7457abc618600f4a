#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

#include "core/platform.h"

// The address sanitizer guards only what comes from the allocator.
#if defined(__SANITIZE_ADDRESS__)

void *memory_reserve(size_t bytes) { return calloc(1, bytes); }

void memory_release(void *memory, size_t bytes) {
    (void)bytes;
    free(memory);
}

#else

void *memory_reserve(size_t bytes) { return platform_map_pages(bytes); }

void memory_release(void *memory, size_t bytes) {
    if (memory) platform_unmap_pages(memory, bytes);
}

#endif

static const u8 BLANK[4096];

void memory_clear(void *memory, size_t bytes) {
    if (memcmp(memory, BLANK, bytes)) memset(memory, 0, bytes);
}

void *memory_copy(const void *from, size_t bytes) {
    u8 *copy = memory_reserve(bytes);
    for (size_t at = 0; copy && at < bytes; at += sizeof BLANK) {
        const u8 *page = (const u8 *)from + at;
        size_t size = bytes - at < sizeof BLANK ? bytes - at : sizeof BLANK;
        if (memcmp(page, BLANK, size)) memcpy(copy + at, page, size);
    }
    return copy;
}

static SharedMemory *shared_of(void *data, size_t bytes) {
    SharedMemory *shared = data ? malloc(sizeof *shared) : NULL;
    if (shared) *shared = (SharedMemory){data, bytes, 1};
    else memory_release(data, bytes);
    return shared;
}

SharedMemory *shared_new(size_t bytes) { return shared_of(memory_reserve(bytes), bytes); }

void shared_release(SharedMemory *shared) {
    if (!shared || __atomic_sub_fetch(&shared->users, 1, __ATOMIC_ACQ_REL)) return;
    memory_release(shared->data, shared->bytes);
    free(shared);
}

bool shared_has_others(const SharedMemory *shared) {
    return __atomic_load_n(&shared->users, __ATOMIC_ACQUIRE) > 1;
}

bool shared_join(SharedMemory **own, SharedMemory *other) {
    if (*own == other) return true;
    if ((*own)->bytes != other->bytes || memcmp((*own)->data, other->data, other->bytes))
        return false;
    __atomic_add_fetch(&other->users, 1, __ATOMIC_RELAXED);
    shared_release(*own);
    *own = other;
    return true;
}

bool shared_make_own(SharedMemory **own) {
    if (!shared_has_others(*own)) return true;
    SharedMemory *copy = shared_of(memory_copy((*own)->data, (*own)->bytes), (*own)->bytes);
    if (!copy) return false;
    shared_release(*own);
    *own = copy;
    return true;
}

bool memory_grow(void *items, size_t *room, size_t wanted, size_t size, bool *out_of_memory) {
    size_t larger = wanted < 32 ? 64 : wanted * 2;
    void *old;
    memcpy(&old, items, sizeof old);
    void *moved = realloc(old, larger * size);
    if (!moved) {
        __atomic_store_n(out_of_memory, true, __ATOMIC_RELAXED); // several workers may fail at once
        return false;
    }
    memcpy(items, &moved, sizeof moved);
    *room = larger;
    return true;
}
