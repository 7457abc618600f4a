// Short lists of slots, for sorting a pass's actors by what they need.
//
// Which way an NPC's branch goes cannot be predicted from the NPC before it, and each wrong guess
// costs about as much as fifty instructions. So a pass first picks, with no branch, the actors that
// take each way, and then runs a plain loop over each list.
#pragma once

#include "core/base.h"

// Few enough that their rows stay in the first-level cache from one loop to the next.
enum { PICKED_AT_ONCE = 128 };

typedef struct {
    size_t count;
    u32 slots[PICKED_AT_ONCE + 1];
} Picked;

static inline void pick_if(Picked *picked, u32 slot, bool wanted) {
    picked->slots[picked->count] = slot;
    picked->count += wanted;
}

// The end of the items that are picked from together with `first`.
static inline u32 picking_end(u32 first, u32 end) {
    return end - first < PICKED_AT_ONCE ? end : first + PICKED_AT_ONCE;
}

#define FOR_PICKED(slot, picked)                                                                   \
    for (u32 slot, i_ = 0; i_ < (picked).count && (slot = (picked).slots[i_], true); i_++)
