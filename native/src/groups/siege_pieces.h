// Siege pieces (city walls, gates and engines), and the damage that groups do to them.
#pragma once

#include "core/world.h"

// [python]
// How much of an engine's depth is ahead of its crew's first rank.
enum { ENGINE_NOSE_PERCENT = 25 };

typedef struct {
    u32 allied, hostile;
} HeadCount;

// Adds a piece of a PieceKind, centred on (x, y), with `depth` along `heading`. Returns its row, or
// -1 if the table is full. Python fills in its other columns.
int gar_piece_add(World *w, u8 kind, f64 x, f64 y, f64 heading, f64 depth, f64 width);
// Frees a row.
void gar_piece_remove(World *w, u32 row);
// Moves each engine with its crew, and lists the rows of the pieces that have no health left.
u32 gar_update_pieces(World *w);
// How many living actors within `radius` of (x, y), at about the height `z`, are allied with a side
// and hostile to it. Routing actors and those on a link do not count.
HeadCount gar_head_count(World *w, u8 side, f64 x, f64 y, f64 z, f64 radius);
// [/python]

// NULL unless the piece exists and is still standing.
static inline Piece *standing_piece(const World *w, Handle handle) {
    Piece *piece = slot_of(handle) < w->used[TABLE_PIECES] ? &w->pieces[slot_of(handle)] : NULL;
    return handle && piece && piece->handle == handle && piece->state == STRUCTURE_STANDING ? piece
                                                                                            : NULL;
}

// Has the group's ram, and the members in range, attack the piece. Call during a sync.
void pieces_batter(World *w, Group *group, Piece *piece);
