#include "combat/ballistics.h"

#include "map/line_of_sight.h"

enum { LEAD_ROUNDS = 3, ARC_PIECES = 8 };

f64 launch_slope(const FireMode *fire, f64 away, f64 rise) {
    if (away < 1e-6) return 0;
    if (!(fire->gravity > 0)) return rise / away;
    if (fire->loft > 0) return fire->loft + 2 * max(rise / away, 0);
    f64 speed2 = square(fire->speed),
        room = square(speed2) - fire->gravity * (fire->gravity * square(away) + 2 * rise * speed2);
    return room < 0 ? 1 : (speed2 - sqrt(room)) / (fire->gravity * away);
}

f64 launch_speed(const FireMode *fire, f64 away, f64 rise) {
    if (!(fire->loft > 0 && fire->gravity > 0) || away < 1e-6) return fire->speed;
    f64 slope = launch_slope(fire, away, rise);
    return clamp(away * sqrt(fire->gravity * (1 + square(slope)) / (2 * (away * slope - rise))),
                 1e-3, MAX_SPEED);
}

Vec lead_target(const FireMode *fire, Vec from, Vec at, Vec velocity, f64 rise) {
    Vec mark = at;
    for (int round = 0; round < LEAD_ROUNDS; round++) {
        f64 away = distance(from, mark), flight = away *
                                                  sqrt(1 + square(launch_slope(fire, away, rise))) /
                                                  launch_speed(fire, away, rise);
        mark = along(at, velocity, min(flight, 60));
    }
    return mark;
}

bool flight_is_clear(const Map *map, const FireMode *fire, Spot from, Spot to) {
    if (!(fire->gravity > 0)) return line_clear(map, from.at, from.z, to.at, to.z, STOPS_SHOTS);
    // Nothing hangs above a flat map, and an arc runs above its chord.
    if (is_flat(map) && line_clear(map, from.at, from.z, to.at, to.z, STOPS_SHOTS)) return true;
    f64 away = distance(from.at, to.at), rise = to.z - from.z;
    f64 climb = away * launch_slope(fire, away, rise);
    Spot at = from;
    for (int piece = 1; piece <= ARC_PIECES; piece++) {
        f64 share = (f64)piece / ARC_PIECES;
        Spot next = {along(from.at, sub(to.at, from.at), share),
                     from.z + climb * share + (rise - climb) * share * share};
        if (!line_clear(map, at.at, at.z, next.at, next.z, STOPS_SHOTS)) return false;
        at = next;
    }
    return true;
}
