#include "perception/shot_origin.h"

#include "core/angle.h"
#include "core/random.h"
#include "perception/facts.h"
#include "perception/stimuli.h"

// The NPC moves before it sets out, and the guess must still be within its pursuit range then.
static const f64 RANGE_SHARE = 0.9;

Spot guess_origin(const World *w, u32 slot, Spot from) {
    const Map *map = &w->map;
    u64 stream = random_mix(w->identities[slot].handle ^ (u64)w->clock.tick << 32 ^ w->clock.seed);
    f64 turn = (2 * random_next(&stream) - 1) * w->settings.origin_degrees;
    f64 stretch = 1 + (2 * random_next(&stream) - 1) * w->settings.origin_share;
    Vec own = w->bodies[slot].at, way = rotate(sub(from.at, own), angle_vector(turn));
    way = clamp_length(scale(way, stretch), type_of(w, slot)->is.pursuit_range * RANGE_SHARE);
    Vec local = map_local(map, add(own, way));
    local = vec(clamp(local.x, 0.5, map->width - 0.5), clamp(local.y, 0.5, map->height - 0.5));
    return spot_grounded(map, spot_at(from, map_metres(map, local)));
}

OptionalPoint gar_guess_origin(World *w, Handle actor, f64 x, f64 y, f64 z) {
    if (!is_alive(w, actor) || !is_sane_vec(vec(x, y))) return no_point();
    u32 slot = slot_of(actor);
    return some_point(&w->map, guess_origin(w, slot, spot_for(w, slot, x, y, z)));
}

bool notice_attacker(World *w, u32 slot, enum Stimulus stimulus, Handle attacker, Spot guessed) {
    const Fact *fact = is_alive(w, attacker) ? facts_learn(w, slot, attacker, SENSE_HEARING,
                                                           AWARENESS_STRONG, guessed)
                                             : NULL;
    if (!notice(w, slot, stimulus, fact ? attacker : 0, guessed)) return false;
    request_sense(w, slot);
    return true;
}
