// The places of a formation, and which figure has which.
#pragma once

#include "core/tuning.h"
#include "core/world_rows.h"

// [python]
typedef struct {
    f64 depth, width; // in metres
} FormationSize;

// Makes the answer how far ahead of and right of its middle one of so many stands, and then the
// depth and the width of them all. `files` is 0 to leave the width to the formation.
FormationSize gar_formation_size(const World *w, u32 type, u8 formation, u32 files, u32 count);
// [/python]

typedef struct {
    u8 formation;
    u32 files;
    f64 spacing;
} FormationShape;

FormationShape formation_shape(const TypeTuning *is, u8 formation, u32 files, u32 count);
// Behind the first rank, and right of the middle.
Vec formation_offset(const FormationShape *shape, u32 place);
// How far the first rank is ahead of the middle.
f64 formation_front(const FormationShape *shape, u32 count);

// Hands the places out afresh, by where each stands now, so that no two have to cross.
void formation_sort(World *w, Group *group);
// Fills the places of the fallen from behind.
void formation_close_ranks(World *w, Group *group);
