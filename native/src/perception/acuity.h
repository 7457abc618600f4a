// How sharp an actor's senses are now, beside its type's own numbers.
#pragma once

#include "core/world.h"

// [python]
bool gar_level_set(World *w, u32 level, const Acuity *acuity, bool sneaking_works, bool keeps_facts,
                   bool peripheral);
void gar_side_set_acuity(World *w, u8 side, const Acuity *acuity);
void gar_weather_set(World *w, const Acuity *acuity);
// [/python]

static inline Acuity acuity_of(const World *w, u32 slot) {
    const Acuity *level = &w->levels[w->minds[slot].alertness].acuity;
    const Acuity *side = &w->side_acuities[w->identities[slot].side], *weather = &w->weather;
    return (Acuity){level->sight * side->sight * weather->sight,
                    level->delay * side->delay * weather->delay,
                    level->hearing * side->hearing * weather->hearing,
                    level->smell * side->smell * weather->smell};
}
