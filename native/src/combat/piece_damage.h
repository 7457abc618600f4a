// Damage to city walls, gates and siege engines.
#pragma once

#include "core/world_rows.h"

// Metres from its box to a point.
f64 piece_distance(const Piece *piece, Vec point);
// Does nothing to a piece that cannot be destroyed.
void piece_damage(Piece *piece, f64 damage);
// For a heavy shot that has come down.
void pieces_take_shot(World *w, Vec at, f64 damage);
