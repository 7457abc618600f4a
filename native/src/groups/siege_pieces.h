// City walls, gates and siege engines, and what wears them down.
#pragma once

#include "core/world.h"

// [python]
typedef struct {
    u32 allied, hostile;
} HeadCount;

// Takes the lowest free row, and returns it; -1 if there is none. Python fills in the rest.
int gar_piece_add(World *w, u8 kind, f64 x, f64 y, f64 heading, f64 depth, f64 width);
void gar_piece_remove(World *w, u32 row);
// Moves each engine with its crew, and lists the rows of the pieces that have no health left.
u32 gar_update_pieces(World *w);
// Makes the answer how many of the living within a radius, and near a height, are allied with a
// side and how many are hostile to it.
HeadCount gar_head_count(World *w, u8 side, f64 x, f64 y, f64 z, f64 radius);
// [/python]

// NULL unless it is still standing.
static inline Piece *standing_piece(const World *w, Handle handle) {
    Piece *piece = slot_of(handle) < w->used[TABLE_PIECES] ? &w->pieces[slot_of(handle)] : NULL;
    return handle && piece && piece->handle == handle && piece->state == STRUCTURE_STANDING ? piece
                                                                                            : NULL;
}

// Lets those of a group who can reach its piece hack or shoot at it. The roll must be fresh.
void pieces_batter(World *w, Group *group, Piece *piece);
