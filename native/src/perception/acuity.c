#include "perception/acuity.h"

static const f64 MAX_ACUITY = 100;

static Acuity bounded(const Acuity *acuity) {
    return (Acuity){clamp(acuity->sight, 0, MAX_ACUITY), clamp(acuity->delay, 0, MAX_ACUITY),
                    clamp(acuity->hearing, 0, MAX_ACUITY), clamp(acuity->smell, 0, MAX_ACUITY)};
}

bool gar_level_set(World *w, u32 level, const Acuity *acuity, bool sneaking_works, bool keeps_facts,
                   bool peripheral) {
    if (level >= LEVELS) return false;
    w->levels[level] = (Level){bounded(acuity), sneaking_works, keeps_facts, peripheral};
    w->best_level_hearing = max(w->best_level_hearing, w->levels[level].acuity.hearing);
    return true;
}

void gar_side_set_acuity(World *w, u8 side, const Acuity *acuity) {
    w->side_acuities[side] = bounded(acuity);
    w->best_side_hearing = max(w->best_side_hearing, w->side_acuities[side].hearing);
}

void gar_weather_set(World *w, const Acuity *acuity) { w->weather = bounded(acuity); }
