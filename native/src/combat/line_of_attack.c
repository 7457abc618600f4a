#include "combat/line_of_attack.h"

#include "combat/ballistics.h"
#include "core/neighbours.h"
#include "map/line_of_sight.h"

// The share of a body's height that is aimed at when only its head shows.
static const f64 HEAD = 0.93;
// Metres by which a shot must clear an edge, since no aim is perfect.
static const f64 EDGE_CLEARANCE = 0.1;
// Metres beyond a blast within which a friend is still in danger: it moves, and the shot strays.
static const f64 BLAST_MARGIN = 1;

static bool is_clear(const World *w, Spot a, Spot b) {
    return line_clear(&w->map, a.at, a.z, b.at, b.z, STOPS_SHOTS);
}

bool has_line_of_attack(const World *w, u32 slot, u32 other) {
    const Body *body = &w->bodies[slot], *theirs = &w->bodies[other];
    return fabs(body->z - theirs->z) <= weapon_of(w, slot)->is.reach &&
           is_clear(w, spot(body->at, chest_height(w, slot)),
                    spot(theirs->at, chest_height(w, other)));
}

bool find_line_of_fire(const World *w, const WeaponTuning *weapon, u8 mode, Figure shooter,
                       Figure target, LineOfFire *line) {
    Spot muzzles[] = {figure_point(shooter, CHEST), figure_eyes(shooter)};
    f64 shares[] = {weapon->aim_point, CHEST, HEAD};
    for (size_t i = 0; i < COUNT_OF(muzzles); i++) {
        for (size_t k = 0; k < COUNT_OF(shares); k++) {
            if (k && shares[k] <= weapon->aim_point) continue;
            *line = (LineOfFire){muzzles[i], figure_point(target, shares[k])};
            // A mark at the feet is tested a little above the ground, which would stop the line.
            f64 tested = max(line->mark.z - EDGE_CLEARANCE,
                             target.feet.z + max(target.height * shares[k] / 2, 0.01));
            if (flight_is_clear(&w->map, &weapon->modes[mode], line->muzzle,
                                spot(target.feet.at, tested)))
                return true;
        }
    }
    *line = (LineOfFire){muzzles[0], figure_point(target, weapon->aim_point)};
    return false;
}

LineOfFire players_line(const World *w, Figure shooter, Figure target, f64 share) {
    LineOfFire line = {figure_point(shooter, CHEST), figure_point(target, share)};
    if (!is_flat(&w->map) && !is_clear(w, line.muzzle, line.mark) &&
        is_clear(w, figure_eyes(shooter), line.mark))
        line.muzzle = figure_eyes(shooter);
    return line;
}

bool is_covered_from(const World *w, Figure figure, Figure shooter) {
    return !is_clear(w, figure_eyes(shooter), figure_point(figure, CHEST));
}

static bool is_spared(const World *w, u32 slot, u32 near) {
    Handle handle = w->identities[near].handle;
    return relation_of_sides(w, slot, near) != RELATION_HOSTILE && near != slot &&
           handle != w->targeting[slot].target && handle != w->histories[slot].blow_target;
}

static bool is_in_blast(const World *w, Spot body, Spot mark, f64 radius) {
    return distance2(body.at, mark.at) <= square(radius) &&
           (!has_floors(&w->map) || fabs(body.z - mark.z) < STOREY);
}

static bool lands_among_friends(World *w, u32 slot, LineOfFire line, f64 radius) {
    neighbours_gather(w, line.mark.at, radius);
    for (size_t i = 0; i < w->gathered.count; i++) {
        u32 near = w->gathered.items[i];
        if (is_spared(w, slot, near) && is_in_blast(w, spot_of(w, near), line.mark, radius))
            return true;
    }
    return false;
}

bool endangers_friend(World *w, u32 slot, const WeaponTuning *weapon, LineOfFire line) {
    const TypeTuning *is = &type_of(w, slot)->is;
    bool lofted = weapon->modes[0].loft > 0;
    f64 blast = weapon->blast > 0 ? weapon->blast + BLAST_MARGIN : 0;
    if (blast > 0 && is_in_blast(w, line.muzzle, line.mark, blast)) return true;
    if ((blast > 0 || lofted) &&
        lands_among_friends(w, slot, line, max(blast, lofted * is->lofted_clearance)))
        return true;
    // A lofted shot endangers only the actors near where it lands.
    if (lofted) return false;
    Vec from = line.muzzle.at, run = sub(line.mark.at, from);
    f64 away = length(run), rise = line.mark.z - line.muzzle.z;
    f64 climb = away * launch_slope(&weapon->modes[0], away, rise);
    neighbours_gather_along(w, from, line.mark.at, is->ally_clearance);
    for (size_t i = 0; i < w->gathered.count; i++) {
        u32 near = w->gathered.items[i];
        if (!is_spared(w, slot, near) || projectile_ignores(w, slot, near) ||
            w->identities[near].handle == w->attachments[slot].partner)
            continue;
        f64 share = dot(sub(w->bodies[near].at, from), run) / max(away * away, 1e-9);
        f64 z = line.muzzle.z + climb * share + (rise - climb) * share * share;
        f64 feet = feet_z(w, near);
        if (share > 0 && share < 1 && z >= feet && z <= feet + body_height(w, near)) return true;
    }
    return false;
}

bool sees_target_from(const World *w, u32 slot, Spot place) {
    const Map *map = &w->map;
    const Targeting *targeting = &w->targeting[slot];
    u32 other = slot_of(targeting->target);
    return line_clear(map, place.at,
                      spot_ground(map, place) + type_of(w, slot)->is.eye * stature_share(w, slot),
                      targeting->last_known_position,
                      spot_ground(map, last_known(targeting)) +
                          type_of(w, other)->is.eye * stature_share(w, other),
                      STOPS_SIGHT);
}

bool gar_sees_target_from(World *w, Handle actor, f64 x, f64 y, f64 z) {
    return is_alive(w, actor) && is_alive(w, w->targeting[slot_of(actor)].target) &&
           is_sane_vec(vec(x, y)) &&
           sees_target_from(w, slot_of(actor), spot_for(w, slot_of(actor), x, y, z));
}
