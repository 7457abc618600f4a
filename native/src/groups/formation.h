// The places of a formation, and which member has which. A rank is a row, and a file is a column.
#pragma once

#include "core/tuning.h"
#include "core/world_rows.h"

// [python]
typedef struct {
    f64 depth, width; // in metres
} FormationSize;

// The size of a Formation of `count` actors of a type. `files` is how many stand side by side, or 0
// to let the formation choose. All zeros for an argument out of range.
FormationSize gar_formation_size(const World *w, u32 type, u8 formation, u32 files, u32 count);
// [/python]

typedef struct {
    u8 formation;
    u32 files;
    f64 spacing;
} FormationShape;

FormationShape formation_shape(const World *w, u32 type, u8 formation, u32 files, u32 count);
// Of a place: x is metres behind the first rank, and y is metres right of the centre.
Vec formation_offset(const FormationShape *shape, u32 place);
// How far the first rank is ahead of the middle.
f64 formation_front(const FormationShape *shape, u32 count);

// Assigns all places again, by where the members stand now, so that their paths do not cross.
void formation_sort(World *w, Group *group);
// Fills the places of lost members from the ranks behind. Out of melee, the last rank closes up
// too.
void formation_close_ranks(World *w, Group *group);
