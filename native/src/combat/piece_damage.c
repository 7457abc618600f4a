#include "combat/piece_damage.h"

#include "core/world.h"

// Metres round a shot within which it damages a piece.
static const f64 PIECE_HIT_RANGE = 1.5;

f64 piece_distance(const Piece *piece, Vec point) {
    return distance_to_box(sub(point, piece->at), piece->facing, piece->size);
}

void piece_damage(Piece *piece, f64 damage) {
    if (piece->destroyable) piece->health = (f32)max(piece->health - damage, 0);
}

void pieces_take_shot(World *w, Vec at, f64 damage) {
    Piece *struck = NULL;
    f64 nearest = PIECE_HIT_RANGE;
    for (Piece *piece = w->pieces; piece < w->pieces + w->used[TABLE_PIECES]; piece++) {
        f64 away = piece->handle && piece->destroyable && piece->health > 0
                       ? piece_distance(piece, at)
                       : INFINITY;
        if (away < nearest) nearest = away, struck = piece;
    }
    if (struck) piece_damage(struck, damage);
}
