// Whole queries of the spatial hash, with the widest SIMD instructions that the processor has.
//
// A query's runs are short, and a loop of unknown length costs a mispredicted branch. So these test
// sixteen entries at once, and write out those that pass with no branch.
#pragma once

#include "core/spatial_hash.h"

enum { QUERY_LANES = 16, FOUND_AT_ONCE = 64 };

// A search for the entries within a circle, which gives them a few at a time.
typedef struct {
    HashQuery query;
    u32 next, end; // what is left of the present run
    f32 x, y, reach2;
    bool more;
    u32 count, found[FOUND_AT_ONCE + QUERY_LANES]; // indexes of entries
} Within;

// What an NPC's eyes make of the entries round it. A set of sides is as in SpatialHash.side_bits.
typedef struct {
    Cones cones;
    f32 near2;
    u32 self; // its own entry
    u32 hostile, allied, wanted;
    u32 most;                 // entries to test
    u32 count, friends, foes; // the results
} Glance;

typedef struct {
    // Replaces `found` with the next entries, and clears `more` after the last.
    void (*gather)(Within *within);
    // Writes the slots of the wanted entries in the cones, and may write QUERY_LANES more. Counts
    // the friends and foes that are near. Returns false if the query has too many entries.
    bool (*glance)(HashQuery *query, Glance *glance, u32 *found);
} Queries;

extern Queries queries;

// [python]
// Chooses the widest Vectors that the processor has, up to `widest`, and returns them. It holds for
// `filters` and `queries`, in the whole process.
u32 gar_set_vectors(u32 widest);
// [/python]

// The centre is measured from the map's origin.
static inline Within *within_start(Within *within, const SpatialHash *hash, Vec centre,
                                   f64 radius) {
    within->query = hash_query_radius(hash, centre, radius);
    within->next = within->end = 0;
    within->x = (f32)centre.x, within->y = (f32)centre.y, within->reach2 = (f32)square(radius);
    within->more = true;
    return within;
}

// Runs the body for each entry within a radius of a point, in the hash's order. Use `return` or
// `continue` in it: `break` does not end it.
#define FOR_WITHIN(near, hash, centre, radius)                                                     \
    for (Within room_, *within_ = within_start(&room_, hash, centre, radius); within_->more;)      \
        for (u32 *at_ = (queries.gather(within_), within_->found), *end_ = at_ + within_->count;   \
             at_ < end_; at_++)                                                                    \
            for (const Neighbour *near = (hash)->entries + *at_, *once_ = near; once_; once_ = NULL)
