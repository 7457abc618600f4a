#include "groups/siege_pieces.h"

#include "combat/piece_damage.h"
#include "combat/shooting.h"
#include "core/actors.h"
#include "core/angle.h"
#include "core/group_table.h"
#include "core/neighbours.h"

// Heights that differ by less than this many metres count as the same.
static const f64 SAME_LEVEL = 2.5;
// How fast an engine gains on its place in the crew, in metres a second, and turns, in degrees a
// second. Together they are slower than obstacles push, so an engine never swallows a body.
static const f64 ENGINE_CATCH_UP = 1.5, ENGINE_TURN = 45;

int gar_piece_add(World *w, u8 kind, f64 x, f64 y, f64 heading, f64 depth, f64 width) {
    u32 *used = &w->used[TABLE_PIECES], row = 0;
    while (row < *used && w->pieces[row].handle) row++;
    if (row == MAX_PIECES || kind >= PIECE_KINDS || !is_sane_vec(vec(x, y)) ||
        !is_sane_vec(vec(depth, width)))
        return -1;
    *used += row == *used;
    w->pieces[row] = (Piece){.handle = ++w->clock.last_thing_id << SLOT_BITS | row,
                             .at = vec(x, y),
                             .facing = angle_vector(heading),
                             .size = vec(depth, width),
                             .kind = kind};
    return (int)row;
}

void gar_piece_remove(World *w, u32 row) {
    if (row < w->used[TABLE_PIECES]) w->pieces[row] = (Piece){0};
}

static bool bombard(World *w, u32 slot, const Piece *piece) {
    Body *body = &w->bodies[slot];
    const Weapon *weapon = weapon_of(w, slot);
    if (body->travelling || distance(body->at, piece->at) > weapon->is.reach) return false;
    if (dot(body->heading, normalize_or(sub(piece->at, body->at), body->heading)) >= weapon->aim.x)
        gar_shoot(w, w->identities[slot].handle, 0, piece->at.x, piece->at.y, NAN, 0);
    return true;
}

static bool strike_gate(World *w, u32 slot, const Group *group, Piece *piece) {
    const WeaponTuning *weapon = &weapon_of(w, slot)->is;
    const FireMode *blow = &weapon->modes[0];
    f64 reach = (weapon->kind == WEAPON_MELEE ? weapon->reach : 1) + w->battle.gate_reach;
    if (piece->kind != PIECE_GATE || piece_distance(piece, w->bodies[slot].at) > reach)
        return false;
    if (w->clock.tick < w->targeting[slot].ready_at ||
        !gar_act(w, w->identities[slot].handle, ACTION_STRIKE, blow->attack_ticks, true))
        return true;
    w->targeting[slot].ready_at = w->clock.tick + blow->interval_ticks;
    piece_damage(piece,
                 group_tuning(w, group)->battering * group->might * blow->interval_ticks * w->dt);
    return true;
}

void pieces_batter(World *w, Group *group, Piece *piece) {
    const Piece *ram = standing_piece(w, group->engine);
    const WeaponTuning *weapon = group_ranged_weapon(w, group);
    if (ram && ram->battering > 0 && piece->kind == PIECE_GATE &&
        piece_distance(piece, ram->at) <= ram->size.x / 2 + w->battle.ram_reach &&
        group->lag < w->battle.ram_reach * 2) {
        piece_damage(piece, ram->battering * group->might * w->dt);
        group->siege_engaged = true;
    }
    for (u32 i = 0; i < group->count; i++) {
        u32 slot = group_slots(w, group)[i];
        if (w->targeting[slot].target || w->identities[slot].mode != MODE_GROUND) continue;
        group->siege_engaged |= weapon && weapon->breaks > 0 ? bombard(w, slot, piece)
                                                             : strike_gate(w, slot, group, piece);
    }
}

static void follow_crew(const World *w, Piece *engine, const Group *crew) {
    f64 ahead = crew->front - (0.5 - ENGINE_NOSE_PERCENT / 100.0) * engine->size.x;
    Vec way = sub(along(crew->anchor, crew->facing, ahead), engine->at);
    f64 stride = (length(crew->velocity) + ENGINE_CATCH_UP) * w->dt;
    engine->at = add(engine->at, clamp_length(way, stride));
    engine->facing = angle_turn(normalize_or(engine->facing, crew->facing), crew->facing,
                                angle_vector(ENGINE_TURN * w->dt));
}

u32 gar_update_pieces(World *w) {
    w->listed = 0;
    for (u32 row = 0; row < w->used[TABLE_PIECES]; row++) {
        Piece *piece = &w->pieces[row];
        const Group *crew = group_by_number(w, piece->group);
        if (crew && crew->engine == piece->handle) {
            follow_crew(w, piece, crew);
        } else {
            piece->group = 0;
        }
        bool whole = piece->state != STRUCTURE_DESTROYED;
        if (piece->handle && whole && piece->health <= 0 && w->listed < w->capacity)
            list_actor(w, row, 0);
    }
    return w->listed;
}

HeadCount gar_head_count(World *w, u8 side, f64 x, f64 y, f64 z, f64 radius) {
    u32 counts[3] = {0};
    neighbours_gather(w, vec(x, y), radius);
    for (size_t i = 0; i < w->gathered.count; i++) {
        u32 slot = w->gathered.items[i];
        bool flees = is_group_member(w, slot) && group_of(w, slot)->routing;
        if (fabs(w->bodies[slot].z - z) < SAME_LEVEL && !flees &&
            w->identities[slot].mode != MODE_LINK)
            counts[w->relations[side][w->identities[slot].side] % 3]++;
    }
    return (HeadCount){counts[RELATION_ALLIED], counts[RELATION_HOSTILE]};
}
