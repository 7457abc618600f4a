// The multipliers on an actor's senses, from its alertness level, its side and the weather.
#pragma once

#include "core/world.h"

// [python]
// Sets what an alertness level does: its multipliers on the senses, whether creeping helps against
// it, whether weak facts are kept, and whether it has peripheral vision. False if `level` is not
// below LEVELS.
bool gar_level_set(World *w, u32 level, const Acuity *acuity, bool sneaking_works, bool keeps_facts,
                   bool peripheral);
// Sets the multipliers on the senses of every actor of a side. Each is clamped to 0..100.
void gar_side_set_acuity(World *w, u8 side, const Acuity *acuity);
// Sets the multipliers on the senses of every actor. Each is clamped to 0..100.
void gar_weather_set(World *w, const Acuity *acuity);
// [/python]

// The product of the multipliers of the actor's alertness level, its side and the weather.
static inline Acuity acuity_of(const World *w, u32 slot) {
    const Acuity *level = &w->levels[w->minds[slot].alertness].acuity;
    const Acuity *side = &w->side_acuities[w->identities[slot].side], *weather = &w->weather;
    return (Acuity){level->sight * side->sight * weather->sight,
                    level->delay * side->delay * weather->delay,
                    level->hearing * side->hearing * weather->hearing,
                    level->smell * side->smell * weather->smell};
}
