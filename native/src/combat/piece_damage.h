// Damage to city walls, gates and siege engines.
#pragma once

#include "core/world_rows.h"

// Metres from the piece's box to a point.
f64 piece_distance(const Piece *piece, Vec point);
// Lowers the piece's health. Does nothing to a piece that cannot be destroyed.
void piece_damage(Piece *piece, f64 damage);
// Damages the nearest piece to `at`, where a shot has landed, if one is close enough.
void pieces_take_shot(World *w, Vec at, f64 damage);
