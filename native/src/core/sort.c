#include "core/sort.h"

#include <stdlib.h>

// Up to this many, an insertion sort is faster than qsort.
enum { FEW = 12 };

static int by_key(const void *first, const void *second) {
    const SortedSlot *a = first, *b = second;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->slot > b->slot) - (a->slot < b->slot);
}

void sort_slots(SortedSlot *members, u32 count) {
    if (count > FEW) {
        qsort(members, count, sizeof *members, by_key);
        return;
    }
    for (u32 i = 1; i < count; i++) {
        SortedSlot own = members[i];
        u32 place = i;
        for (; place && by_key(&own, &members[place - 1]) < 0; place--)
            members[place] = members[place - 1];
        members[place] = own;
    }
}
